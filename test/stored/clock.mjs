// Preloaded into a program, it sets the clock to NOW, from where it runs on.
const shift = Number(process.env.NOW) - Date.now();
const now = Date.now;

globalThis.Date = class extends Date {
  constructor(...given) {
    super(...(given.length > 0 ? given : [Date.now()]));
  }

  static now() {
    return now() + shift;
  }
};
