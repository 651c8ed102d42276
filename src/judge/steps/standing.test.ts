import { describe, expect, it } from "vitest";
import { assistant, call, exchange, round, user } from "../../../test/support/conversation.ts";
import { standingOf } from "./standing.ts";
import { stepsOf } from "./steps.ts";

const BROKEN = "Error: connect ECONNREFUSED";
const fails = (name, args) => round(name, args, BROKEN, { flagged: true });
function standing(...turns) {
  const { request } = exchange(turns);
  return standingOf(stepsOf(request, {}), request.turns);
}
const unresolved = (...turns) => standing(...turns).current.map(({ turn }) => turn);
const atOnce = (...rounds) => [
  assistant("", ...rounds.map(([, result]) => result.call)),
  ...rounds.map(([, result]) => result),
];

const weather = user("What is the weather in Oslo and in Lima?");
const oslo = () => fails("get_weather", { city: "Oslo" });

describe("made up for by", () => {
  it.each([
    ["a retry", [weather, oslo(), round("get_weather", { city: "Oslo" }, "Rain, 9 C")]],
    ["a retry with mended arguments", [weather, oslo(), round("get_weather", { lat: 59.9, lon: 10.7 }, "Rain, 9 C")]],
    ["a search for the same thing", [weather, oslo(), round("web_search", { q: "Oslo forecast" }, "Rain, 9 C")]],
    ["a second provider asked at once", [weather, atOnce(round("backup_weather", { city: "Oslo" }, "Rain"), oslo())]],
    [
      "another page that the model chose",
      [
        user("Who designed the opera house?"),
        fails("fetch", { url: "https://a.example" }),
        round("fetch", { url: "https://b.example" }, "Snøhetta did."),
      ],
    ],
    [
      "another way to do the deed",
      [
        user("Tell Ana that I am late."),
        fails("send_email", { to: "Ana" }),
        round("send_sms", { to: "Ana" }, "queued"),
      ],
    ],
  ])("%s", (_, turns) => {
    expect(unresolved(...turns)).toEqual([]);
  });
});

describe("not made up for by", () => {
  it.each([
    ["nothing", [weather, oslo()]],
    ["another city", [weather, oslo(), round("get_weather", { city: "Lima" }, "Fog, 18 C")]],
    ["another city at once", [weather, atOnce(oslo(), round("get_weather", { city: "Lima" }, "Fog, 18 C"))]],
    ["something else about the city", [weather, oslo(), round("get_time", { city: "Oslo" }, "14:05")]],
    ["thinking about it", [weather, oslo(), round("think", { thought: "The weather in Oslo" }, "noted")]],
    [
      "a look-up, for a deed",
      [user("Mail Ana."), fails("send_email", { to: "Ana" }), round("get_contact", { name: "Ana" }, "Ana Ruiz")],
    ],
  ])("%s", (_, turns) => {
    expect(unresolved(...turns)).toEqual([2]);
  });

  it("a result that came before it", () => {
    expect(unresolved(weather, round("get_weather", { city: "Oslo" }, "Rain"), oslo())).toEqual([4]);
  });
});

it("keeps a failure for one follow-up, and then forgets it", () => {
  const turns = [weather, oslo(), assistant("That failed."), user("So is it cold?")];
  expect(standing(...turns)).toMatchObject({ current: [], earlier: [{ turn: 2 }] });
  expect(standing(...turns, assistant("I cannot say."), user("Never mind.")).earlier).toEqual([]);
});

it("reads arguments that nest deeper than the stack", () => {
  const deep = call("get_weather", `${"[".repeat(50_000)}${"]".repeat(50_000)}`);
  expect(unresolved(weather, fails(deep.name, deep.arguments))).toEqual([2]);
});
