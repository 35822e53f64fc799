#!/usr/bin/env node
import { Command } from 'commander';
import { InputError } from '../../streams/model/input-error.js';
import { VERSION } from '../version.js';
import { analyzeCommand } from './analyze.js';
import { backupCommand, restoreCommand } from './backup.js';
import { checkConfigCommand } from './check-config.js';
import { demoCommand } from './demo.js';
import { initCommand } from './init.js';
import { sendCommand } from './send.js';
import { serveCommand } from './serve.js';
import { simulateCommand } from './simulate.js';
import { trainCommand } from './train.js';

const COMMANDS = [
  demoCommand,
  serveCommand,
  analyzeCommand,
  sendCommand,
  simulateCommand,
  trainCommand,
  initCommand,
  checkConfigCommand,
  backupCommand,
  restoreCommand,
];

const program = new Command('spanwatch')
  .description('Crack, deflection and fatigue monitoring for bridges and cranes')
  .version(VERSION);
for (const command of COMMANDS) program.addCommand(command());

// Not awaited: in the bundle, a command's modules import from this one, and would wait for it for ever.
program.parseAsync().catch((error: unknown) => {
  // The user can mend bad input or a missing file. Anything else is our fault, and needs its stack.
  const isUsers = error instanceof InputError || (error instanceof Error && 'syscall' in error);
  console.error(isUsers ? `spanwatch: ${error.message}` : error);
  process.exit(1);
});
