import { StateEffect, type StateEffectType, StateField } from "@codemirror/state";

/** A piece of editor state that holds whatever its effect last set. */
export function settable<T>(initial: T): [StateField<T>, StateEffectType<T>] {
  const set = StateEffect.define<T>();
  const field = StateField.define<T>({
    create: () => initial,
    update: (value, { effects }) =>
      effects.reduce((held, effect) => (effect.is(set) ? effect.value : held), value),
  });
  return [field, set];
}
