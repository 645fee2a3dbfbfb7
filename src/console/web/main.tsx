import { render } from 'preact';
import { App } from './app.js';
import { keepToken } from './client.js';

keepToken();
// A new link, pasted into a tab that is already here, changes only the fragment.
addEventListener('hashchange', () => keepToken() && location.reload());
render(<App />, document.body);
