// OSCQuery with the `oscquery` package as the client, and access control.

import assert from "node:assert/strict";
import { once } from "node:events";
import { get } from "node:http";
import { connect } from "node:net";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { OSCQueryDiscovery } from "oscquery";
import WebSocket from "ws";
import { eventually, BASE_URL, Sandbox } from "./harness.js";

const SETLIST = `scenes:
  - { name: one, source: [solid: { color: "#ff8000" }], loop: [decay], post: [kaleido] }
  - { name: two, loop: [swirl] }`;
const OPEN = "--audio off --midi off --osc 0.0.0.0:9000 --http 0.0.0.0:9001";
const UPGRADE = {
  Connection: "Upgrade",
  Upgrade: "websocket",
  "Sec-WebSocket-Version": 13,
  "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
};

/** The HTTP status of a request. `from` is a source address that stands for another computer. */
function statusOf(path, headers = {}, from = undefined) {
  return new Promise((resolve, reject) => {
    const request = get({
      host: from ? "192.0.2.1" : "127.0.0.1",
      port: 9001,
      localAddress: from,
      path,
      headers,
      agent: false,
    });
    const answer = (reply) => (resolve(reply.statusCode), reply.socket.destroy());
    request.on("response", answer).on("upgrade", answer).on("error", reject);
  });
}

function oscMessage(address, number) {
  const packet = Buffer.alloc(4 * Math.floor(address.length / 4) + 12);
  packet.write(address);
  packet.write(",f", packet.length - 8);
  packet.writeFloatBE(number, packet.length - 4);
  return packet;
}

test("a client finds the show by mDNS and reads its whole tree", async (t) => {
  const sandbox = new Sandbox(t);
  await sandbox.play(SETLIST, OPEN);
  const discovery = new OSCQueryDiscovery();
  t.after(() => discovery.stop());
  // This client asks once, and mDNS gives no answer within a second of an announcement.
  await eventually("the show is found", async () => {
    discovery.stop();
    discovery.start();
    await sleep(1500);
    return discovery.getServices().length > 0;
  });
  const [show] = discovery.getServices();
  assert.deepEqual(
    [show.hostInfo.oscPort, show.hostInfo.oscTransport, show.hostInfo.extensions.LISTEN],
    [9000, "UDP", true],
  );
  const node = (address) => show.resolvePath(address).serialize();
  const { TYPE, RANGE, VALUE, DESCRIPTION } = node("/fx/decay/half_life");
  assert.deepEqual([TYPE, RANGE[0].MIN, RANGE[0].MAX, VALUE, DESCRIPTION.length > 0], ["f", 0.02, 60, [0.5], true]);
  const kinds = [
    "/fx/kaleido/segments",
    "/fx/solid/color",
    "/fx/solid/color/g",
    "/master/blackout",
    "/scene/next",
    "/scene/go",
    "/signal/bass",
    "/knob/master/trails",
  ];
  assert.deepEqual(
    kinds.map((address) => node(address).TYPE + node(address).ACCESS).join(" "),
    "i3 r3 f3 T3 N2 s3 f1 f3",
  );
  assert.deepEqual([node("/scene/go").RANGE[0].VALS, node("/fx/solid/color").VALUE], [["one", "two"], ["#FF8000FF"]]);
  assert.deepEqual(node("/scenes/two/fx/swirl/amount").VALUE, [90]);
  assert.deepEqual(await (await fetch(`${BASE_URL}/fx/decay/half_life?UNIT`)).json(), { UNIT: ["time.second"] });
  assert.deepEqual(
    await Promise.all(["/fx/none", "/fx?COLOUR", "/scene/next?VALUE"].map((path) => statusOf(path))),
    [404, 400, 204],
  );
});

test("a socket subscribes, sets values and is sent changed paths, while one that never reads stalls nothing", async (t) => {
  const sandbox = new Sandbox(t);
  await sandbox.play(SETLIST);
  const [socket, stalled, received] = [new WebSocket(BASE_URL), new WebSocket(`${BASE_URL}/api/socket`), []];
  t.after(() => [socket, stalled].forEach((open) => open.terminate()));
  socket.on("message", (data) => received.push(data));
  await Promise.all([once(socket, "open"), once(stalled, "open")]);
  stalled.pause();
  const waitToReceive = (what) =>
    eventually(`the socket hears ${what}`, () => received.some((data) => data.includes(what)));
  for (const DATA of ["/master/trails", "/scenes/two/fx/swirl/amount"])
    socket.send(JSON.stringify({ COMMAND: "LISTEN", DATA }));
  await waitToReceive(oscMessage("/master/trails", 1));
  socket.send(oscMessage("/master/trails", 2));
  await waitToReceive(oscMessage("/master/trails", 2));
  socket.send(JSON.stringify({ COMMAND: "IGNORE", DATA: "/master/trails" }));
  for (const junk of [
    "{",
    Buffer.from("junk"),
    oscMessage("/master/trails", 3),
    oscMessage("/scenes/two/fx/swirl/amount", 7),
  ])
    socket.send(junk);
  await waitToReceive(oscMessage("/scenes/two/fx/swirl/amount", 7));
  socket.send(oscMessage("/scene/go", 2));
  await waitToReceive('"PATH_CHANGED","DATA":"/fx"');
  assert.ok(!received.some((data) => data.equals(oscMessage("/master/trails", 3))));
  socket.send(Buffer.alloc(70_000));
  await once(socket, "close");
  assert.equal((await (await fetch(`${BASE_URL}/api/status`)).json()).scene, "two");
});

test("other sites, long requests and paths to files are refused", async (t) => {
  const sandbox = new Sandbox(t);
  await sandbox.play(SETLIST);
  const foreign = [
    { Host: "elsewhere.invalid" },
    { Host: "192.0.2.9" },
    { Origin: "null" },
    { Origin: "http://127.0.0.1:8000" },
  ];
  for (const headers of foreign) assert.equal(await statusOf("/api/socket", { ...UPGRADE, ...headers }), 403);
  assert.equal(
    await statusOf("/api/socket", { ...UPGRADE, Host: "localhost:9001", Origin: "http://localhost:9001" }),
    101,
  );
  for (const path of ["/api/page/..%2F..%2FCargo.toml", "/api/page/../show.yaml", "/show.yaml"])
    assert.equal(await statusOf(path), 404);
  const long = connect(9001, "127.0.0.1").on("error", () => {});
  long.write(`GET / HTTP/1.1\r\nHost: ${"a".repeat(17_000)}`);
  assert.match(String(await once(long, "data")), /^HTTP\/1.1 431/);
  long.destroy();

  const edits = [{ scene: "one", do: "add", chain: "post", effect: "./show.yaml", before: null }];
  const headers = { "Content-Type": "application/json" };
  const reply = await fetch(`${BASE_URL}/api/edit`, {
    method: "POST",
    headers,
    body: JSON.stringify({ setlist: 0, edits }),
  });
  assert.equal(reply.status, 422);
  assert.match(await reply.text(), /there is no effect `.\/show.yaml`/);
});

/** Sends a value through a socket from another computer, and returns the `OSC_PORT` that the computer is told. */
async function setFromOtherComputer(value, query = "") {
  const options = { localAddress: "192.0.2.2" };
  const socket = new WebSocket(`ws://192.0.2.1:9001/${query && `?${query}`}`, options);
  await once(socket, "open");
  socket.send(oscMessage("/master/trails", value));
  // A socket's messages are handled in order, so the reply to this one comes after the value was accepted or refused.
  socket.send(JSON.stringify({ COMMAND: "LISTEN", DATA: "/master/brightness" }));
  await once(socket, "message");
  socket.terminate();
  const [reply] = await once(get(`http://192.0.2.1:9001/?HOST_INFO${query && `&${query}`}`, options), "response");
  return (await json(reply)).OSC_PORT;
}

for (const [osc, port] of [
  ["off", undefined],
  ["127.0.0.1:9000", undefined],
  ["192.0.2.3:9000", undefined],
  ["192.0.2.1:9000", 9000],
  ["0.0.0.0:9000", 9000],
]) {
  test(`with --osc ${osc}, another computer plays through OSCQuery ${port ? "freely" : "only with the token"}`, async (t) => {
    const sandbox = new Sandbox(t);
    const show = await sandbox.play(SETLIST, `--audio off --midi off --osc ${osc} --http 0.0.0.0:9001`);
    const oscPort = await setFromOtherComputer(2);
    await sleep(300);
    if (port) await eventually("the value is taken", async () => (await sandbox.value("/master/trails")) === 2);
    else assert.equal(await sandbox.value("/master/trails"), 1);
    assert.deepEqual([oscPort, show.log.includes("192.0.2.2 may not play")], [port, !port]);
    assert.equal(await setFromOtherComputer(3, show.log.match(/token=\w+/)[0]), port);
    await eventually("the token is obeyed", async () => (await sandbox.value("/master/trails")) === 3);
  });
}

test("opened to the network, the page needs the token and OSCQuery obeys the list of senders", async (t) => {
  const sandbox = new Sandbox(t);
  sandbox.write("config.yaml", "osc: { senders: [192.0.2.3] }");
  const show = await sandbox.play(SETLIST, OPEN);
  const [link, token] = show.log.match(/http:\/\/192.0.2.1:9001\/\?token=(\w+)/);
  const html = { Accept: "text/html" };
  for (const [path, headers] of [
    ["/", html],
    [`/?token=${"0".repeat(32)}`, html],
    ["/api/socket", UPGRADE],
    ["/api/frame.png"],
    ["/"],
    ["/", UPGRADE],
  ]) {
    assert.equal(await statusOf(path, headers, "192.0.2.2"), 403, path);
  }
  assert.deepEqual(
    [await statusOf("/", {}, "192.0.2.3"), await statusOf("/", html, "192.0.2.3"), await statusOf("/", html)],
    [200, 403, 403],
  );
  assert.equal(await statusOf(`/api/frame.png?token=${token}`, {}, "192.0.2.2"), 200);
  assert.equal(await setFromOtherComputer(3, `token=${token}`), undefined);
  await eventually("the token is obeyed", async () => (await sandbox.value("/master/trails")) === 3);
  assert.match(show.log, /█▀|▀█/);

  const page = await sandbox.openPage(link);
  await sandbox.stop(show);
  await page.getByText("Waiting for the show").waitFor();
  await sandbox.play(SETLIST, OPEN);
  await page.reload();
  await page.getByRole("button", { name: "Blackout" }).click();
  await sandbox.waitForColour([0, 0, 0]);
});
