// Users' code may leave a connection or a timer open, which must not keep a command from ending.
let exits = false;

export function exitWhenDone(): void {
  exits = true;
}

export function exitIfAsked(): void {
  if (exits) process.stdout.write('', () => process.stderr.write('', () => process.exit()));
}
