// The site of an imaginary rowing club: 40 pages, three of which word the refund policy in their own way.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

type Page = [name: string, title: string, body: string];

const BOATS = "Avocet Bittern Curlew Dunlin Egret Fulmar Gannet Heron Kestrel Lapwing Petrel Tern".split(" ");
const MONTHS = "January February March April May June July August September October November December".split(" ");
const ROUTES = ["Harbour", "Lighthouse", "Estuary", "Sandbank", "Narrows", "Skerries"];

const boats = BOATS.map((boat, index): Page => {
  const kind = ["single scull", "double scull", "coxed four"][index % 3];
  return [
    `boat-${boat.toLowerCase()}`,
    boat,
    `<p>${boat} is a ${kind}, kept on rack ${index + 1}. Rinse her after every outing.</p>`,
  ];
});

const months = MONTHS.map(
  (month, index): Page => [
    `diary-${month.toLowerCase()}`,
    month,
    `<p>The long row in ${month} goes to the ${ROUTES[index % ROUTES.length]}. Meet on the slipway.</p>`,
  ],
);

const routes = ROUTES.map(
  (route, index): Page => [
    `route-${route.toLowerCase()}`,
    `The ${route}`,
    `<p>This route is ${4 + 2 * index}&nbsp;km there and back. Check the tide before you leave.</p>`,
  ],
);

const main: Page[] = [
  [
    "index",
    "Welcome",
    `<p>We row the waters around Tarn Island all year, for fitness, for racing and for the view.</p>
<p>Club night is on <strong>Tuesday</strong> at 19:00. Visitors are welcome &mdash; there&rsquo;s always tea.</p>`,
  ],
  [
    "membership",
    "Membership",
    `<p>A year&rsquo;s membership costs &euro;180, and covers boats, coaching and insurance.</p>
<h2>Refund policy</h2>
<p>We refund your fee in full if you cancel within <strong>14 days</strong> of paying.
Just write to the club&rsquo;s treasurer.</p>`,
  ],
  [
    "courses",
    "Courses",
    `<p>Beginners learn to row in six lessons, on Tuesday evenings. You must be able to swim.</p>
<h2>Refund policy</h2>
<p>Changed your mind? Tell us within <strong>14 days</strong> and you get your money back.</p>`,
  ],
  [
    "regatta",
    "Regatta",
    `<p>Crews from all along the coast race round the island on the last Saturday of June.</p>
<h2>Refund policy</h2>
<p>Entry fees are returnable up to <strong>14 days</strong> after payment.</p>`,
  ],
  ["safety", "Safety", "<p>Wear a life jacket, sign the log, and never go out alone after dark.</p>"],
  ["juniors", "Juniors", "<p>Juniors train on Saturday mornings, with a safety boat beside them.</p>"],
  [
    "contact",
    "Contact",
    `<p>Find us at the boathouse on pier four, any Tuesday from 19:00.</p>
<p data-protected>Tarn Island Rowing Club is registered as sports club 4711.</p>`,
  ],
  ["boats", "Boats", `<ul>${linksTo(boats)}</ul>`],
  ["diary", "Diary", `<ul>${linksTo(months)}</ul>`],
  ["routes", "Routes", `<ul>${linksTo(routes)}</ul>`],
];

function linksTo(pages: Page[]): string {
  return pages.map(([name, title]) => `<li><a href="${name}.html">${title}</a></li>`).join("\n");
}

function render([, title, body]: Page): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} &middot; Tarn Island Rowing Club</title>
<style>
body { margin: 0; background: #fdfbf6; color: #1d2b36; font: 1.1rem/1.6 Georgia, serif }
header, main { padding: 1.5rem max(1.25rem, 50% - 23rem) } header { background: #12394f; color: #fff }
header ul { display: flex; flex-wrap: wrap; gap: 0 1rem; margin: .5rem 0 0; padding: 0; list-style: none; font-size: .95rem }
header a { color: #bfe0f0; text-decoration: none } main a { color: #0b5c8a }
</style>
<header><b>Tarn Island Rowing Club</b><nav><ul>
${linksTo(main)}
</ul></nav></header>
<main>
<h1>${title}</h1>
${body}
</main>
`;
}

export function writeSite(folder: string): void {
  mkdirSync(folder, { recursive: true });
  for (const page of [...main, ...boats, ...months, ...routes]) {
    writeFileSync(join(folder, `${page[0]}.html`), render(page));
  }
}
