// The token that a secured ring asks for. It is kept for this tab alone, and never in a cookie,
// which the browser would send on behalf of other sites.

import { html } from './dom.js';

const KEY = 'token';

export function authorization() {
  const token = sessionStorage.getItem(KEY);
  return token ? { Authorization: `Bearer ${token}` } : {};
}

/** Asks for a token, unless it is already asking, and starts the page anew with it. */
export function askForToken(cause) {
  if (document.querySelector('dialog')) return;
  const field = html('input', { type: 'password', required: true, pattern: '\\s*[\\w\\-]+\\s*', autocomplete: 'off' });
  const onsubmit = () => use(field.value.trim());
  const dialog = html('dialog', { oncancel: (event) => event.preventDefault() },
    html('form.card', { method: 'dialog', onsubmit },
      html('h2', 'This ring needs a token'),
      sessionStorage.getItem(KEY) && html('p.alert', cause),
      html('label', 'Token', field),
      html('p.note', 'One with query:ring shows every page. An administrator’s is in admin.token, in a node’s data folder.'),
      html('button.primary', 'Sign in')));
  document.body.append(dialog);
  dialog.showModal();
}

export function offerSignOut() {
  if (sessionStorage.getItem(KEY)) {
    document.querySelector('header').append(html('button', { onclick: () => use('') }, 'Sign out'));
  }
}

function use(token) {
  sessionStorage.setItem(KEY, token);
  location.reload();
}
