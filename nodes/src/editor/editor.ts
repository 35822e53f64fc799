// Runs in the editor, where RED and jQuery are globals.
declare const RED: import('node-red').EditorRED;

type Form = Record<string, string>;

interface Choices {
  choices: { value: string; label: string }[];
  problem?: string;
}

interface NodeKind {
  type: string;
  paletteLabel: string;
  icon: string;
  inputs: 0 | 1;
  /** What an empty structure stands for. */
  noStructure: string;
  fields: Record<string, { value: unknown; validate?: (value: string) => boolean }>;
  describe(form: Form): string;
}

const FROM_MESSAGE = 'from msg.structure';
const ALL = 'all that the token may see';

const field = (name: string): JQuery => $(`#node-input-${name}`);

/** Returns a function that fills a list from the service. Only its latest call takes effect. */
function chooser(name: string): (query?: { structure: string }) => Promise<void> {
  let latest = 0;
  return async (query) => {
    const call = ++latest;
    const connection = encodeURIComponent(String(field('connection').val()));
    const isAskable = query?.structure !== '';
    const reply: Choices = isAskable
      ? await $.getJSON(`spanwatch/${connection}/choices`, query ?? {})
      : { choices: [] };
    if (call !== latest) return;
    $(`#spanwatch-${name}-choices`)
      .empty()
      .append(new Option(''), ...reply.choices.map(({ value, label }) => new Option(label, value)))
      .prop('disabled', reply.choices.length === 0)
      .val(String(field(name).val()));
    if (!query)
      $('#spanwatch-problem')
        .text(reply.problem ?? '')
        .toggle(reply.problem !== undefined);
  };
}

function prepareForm(kind: NodeKind): void {
  field('structure').attr('placeholder', kind.noStructure);
  for (const name of ['structure', 'gauge', 'setting']) {
    const list = $(`#spanwatch-${name}-choices`);
    list.on('change', () => field(name).val(String(list.val())).trigger('change'));
    field(name).on('change', () => list.val(String(field(name).val())));
  }
  const [listStructures, listGauges] = [chooser('structure'), chooser('gauge')];
  const structure = (): { structure: string } => ({ structure: String(field('structure').val()) });
  field('connection').on('change', () => listStructures());
  if ('gauge' in kind.fields)
    field('connection')
      .add(field('structure'))
      .on('change', () => listGauges(structure()));
  field('action').on('change', () => {
    const action = String(field('action').val());
    for (const row of $('[data-spanwatch-actions]'))
      $(row).toggle(row.dataset.spanwatchActions?.split(' ').includes(action));
  });
}

const NODE_KINDS: NodeKind[] = [
  {
    type: 'spanwatch-alerts',
    paletteLabel: 'alerts',
    icon: 'bell',
    inputs: 0,
    noStructure: ALL,
    fields: { when: { value: 'attention' }, category: { value: '' } },
    describe: ({ category }) => `${category} alerts`,
  },
  {
    type: 'spanwatch-results',
    paletteLabel: 'results',
    icon: 'line-chart',
    inputs: 0,
    noStructure: ALL,
    fields: { onlyChanges: { value: false } },
    describe: () => 'results',
  },
  {
    type: 'spanwatch-thresholds',
    paletteLabel: 'thresholds',
    icon: 'sliders',
    inputs: 1,
    noStructure: FROM_MESSAGE,
    fields: { action: { value: 'get' }, setting: { value: 'crack.accuracy' }, gauge: { value: '' } },
    describe: ({ action, setting }) => `${action} ${(action !== 'rollback' && setting) || 'settings'}`,
  },
  {
    type: 'spanwatch-acknowledge',
    paletteLabel: 'acknowledge',
    icon: 'check',
    inputs: 1,
    noStructure: ALL,
    fields: {
      action: { value: 'acknowledge' },
      shelveHours: { value: '8', validate: (hours) => Number(hours) > 0 },
      comment: { value: '' },
    },
    describe: ({ action }) => action,
  },
  {
    type: 'spanwatch-baseline',
    paletteLabel: 'baseline',
    icon: 'anchor',
    inputs: 1,
    noStructure: FROM_MESSAGE,
    fields: { action: { value: 'close' }, of: { value: 'strain' }, gauge: { value: '' } },
    describe: ({ action, of }) => `${action} ${of} baseline`,
  },
  {
    type: 'spanwatch-send',
    paletteLabel: 'send data',
    icon: 'upload',
    inputs: 1,
    noStructure: FROM_MESSAGE,
    fields: { data: { value: 'strain' } },
    describe: ({ data }) => `send ${data}`,
  },
];

for (const kind of NODE_KINDS) {
  RED.nodes.registerType<Form>(kind.type, {
    category: 'Spanwatch',
    color: '#9fc5dd',
    icon: `font-awesome/fa-${kind.icon}`,
    paletteLabel: kind.paletteLabel,
    inputs: kind.inputs,
    outputs: 1,
    defaults: {
      name: { value: '' },
      connection: { value: '', type: 'spanwatch-connection', required: true },
      structure: { value: '' },
      ...kind.fields,
    },
    label() {
      return this.name || `${this.structure ? `${this.structure}: ` : ''}${kind.describe(this).trim()}`;
    },
    oneditprepare: () => prepareForm(kind),
  });
}

RED.nodes.registerType<Form, { token: string }>('spanwatch-connection', {
  category: 'config',
  defaults: {
    name: { value: '' },
    url: { value: 'http://127.0.0.1:8080', validate: (url) => /^(https?:\/\/.|\$\{)/.test(url) },
  },
  credentials: { token: { type: 'password' } },
  label() {
    return this.name || this.url;
  },
});
