import { MasarError } from '../../../workflow/error.ts';
import { type Data, pem, type Translate, type Translated } from './data.ts';

function login(kind: string, data: Data, secure: boolean, usual: Data): Translated {
  if (data.sshTunnel)
    throw new MasarError('unsupported', 'an SSH tunnel is not supported; run one beside Masar, and name its port');
  const { host = 'localhost', port, database = usual.database, user = usual.user, password } = data;
  const trust = data.allowUnauthorizedCerts || data.disableTlsVerification ? 'unverified' : 'verified';
  const keys = {
    ca: pem(data.caCertificate),
    certificate: pem(data.clientCertificate),
    privateKey: pem(data.clientPrivateKey),
  };
  return { kind, written: { host, port, database, user, password, tls: secure ? trust : 'offered', ...keys } };
}

export const DATABASES: Record<string, Translate> = {
  postgres: (data) =>
    login('postgres', data, data.allowUnauthorizedCerts === true || (data.ssl ?? 'disable') !== 'disable', {
      database: 'postgres',
      user: 'postgres',
    }),
  mySql: (data) => login('mysql', data, data.ssl === true, { database: 'mysql', user: 'mysql' }),
  redis: (data) => login('redis', data, data.ssl === true, {}),
};
