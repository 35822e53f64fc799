import 'uplot/dist/uPlot.min.css';
import './styles/shell.css';
import './styles/controls.css';
import './styles/views.css';
import { render } from 'preact';
import { SHARED_STYLE } from '../present/style.js';
import { App } from './app.js';

document.head.prepend(Object.assign(document.createElement('style'), { textContent: SHARED_STYLE }));
render(<App />, document.getElementById('app') as HTMLElement);
