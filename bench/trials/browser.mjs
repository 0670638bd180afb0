import { importSource } from '../../scripts/import-source.mjs';

export const ADMIN = { email: 'operator@example.com', name: 'Operator', password: 'A long password 1' };

/** Accepts what `masar users invite` printed. `work` gets a function that opens a signed-in tab with an empty cache. */
export async function inBrowser({ port }, invitation, work) {
  const [, token] = /#(\S+)/.exec(invitation);
  const { launchChromium } = await importSource("export * from './test/browser/support/chromium.ts'");
  const browser = await launchChromium();
  try {
    const signedIn = await browser.newContext();
    const accepted = await signedIn.request.post(`http://127.0.0.1:${port}/api/v1/invitation/accept`, {
      data: { token, name: ADMIN.name, password: ADMIN.password },
    });
    if (!accepted.ok()) throw new Error(await accepted.text());
    const settings = { viewport: { width: 1440, height: 900 }, storageState: await signedIn.storageState() };
    return await work(async () => (await browser.newContext(settings)).newPage());
  } finally {
    await browser.close();
  }
}
