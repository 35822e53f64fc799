import type { Command } from 'commander';

/** The flags that say how to read a logger file. `parseReadingFlags` checks them. */
export function withReadingFlags(command: Command): Command {
  return command
    .option('--channels <glob>', "the strain columns, as in 'B*'; separate several globs with commas")
    .option('--unit <unit>', 'the unit of strain columns that state none: ue, um/m, mm/m, m/m (default: microstrain)')
    .option('--rate <hz>', 'the sample rate, for a table with no usable time column')
    .option('--time-column <name>', 'the column that holds the time, if it is not found by itself')
    .option('--timezone <zone>', 'the zone of times that name none, as in Europe/Berlin (default: UTC)')
    .option('--date-order <order>', 'dmy, mdy or ymd, for dates such as 01/02/24')
    .option('--decimal <mark>', 'point or comma, for numbers such as 1,234')
    .option('--encoding <name>', 'the text encoding, as in windows-1252 (default: UTF-8)');
}
