import type { VNode } from 'preact';
import { refusal, signIn } from '../data/session.js';
import { Field, submitted } from '../parts/controls.js';
import { Problem } from '../parts/layout.js';

export function SignInView(): VNode {
  return (
    <main class="sign-in">
      <form class="card stack" onSubmit={(event) => signIn(submitted(event).token?.trim() ?? '')}>
        <h1 class="brand">
          <img src="icon.svg" alt="" />
          Spanwatch
        </h1>
        <Field
          label="Token"
          hint="Open the link that the service printed when it started, or paste a token. It is kept in this browser."
          name="token"
          type="password"
          autocomplete="current-password"
          required
        />
        <Problem message={refusal.value} />
        <button type="submit" class="primary">
          Sign in
        </button>
      </form>
    </main>
  );
}
