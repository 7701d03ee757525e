// Uploads, the choice of files and effects, and the shader editor.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { press, waitForText } from "./actions.js";
import { BASE_URL, eventually, phone, Sandbox } from "./harness.js";

const [RED, GREEN, BLUE] = [
  [255, 0, 0],
  [0, 255, 0],
  [0, 0, 255],
];
const EMPTY = "tick_rate: 10\nscenes:\n  - name: a\n";
const png = (colour) => execFileSync("convert", ["-size", "32x18", `xc:${colour}`, "png24:-"]);
const clip = (colour) =>
  execFileSync("ffmpeg", `-v error -f lavfi -i color=${colour}:64x36:d=1 -c:v ffv1 -f nut -`.split(" "));
const wgsl = (colour, header = "version: 1") =>
  `/* ${header} */\nfn draw(at: vec2f) -> vec4f {\n    return ${colour};\n}\n`;
const isf = (colour, header = "") => `/*{${header}}*/\nvoid main() {\n    gl_FragColor = ${colour};\n}\n`;

const api = (route, query, options) => fetch(`${BASE_URL}/api/${route}?${new URLSearchParams(query)}`, options);
const upload = (name, body) => api("media/upload", { name }, { method: "POST", body });
const uploadedPath = async (name, body) => (await (await upload(name, body)).json()).path;
const putShader = (change) =>
  api("shader", {}, { method: "PUT", headers: { "Content-Type": "application/json" }, body: JSON.stringify(change) });
const sheet = (page) => page.locator("#sheet");
const code = (page) => page.getByRole("textbox", { name: "Shader code" });

async function assertRefused(pending, status, reason) {
  const reply = await pending;
  assert.match(await reply.text(), reason);
  assert.equal(reply.status, status);
}

/** Starts an upload whose body is written by hand. `status` resolves with the reply's. */
function beginUpload(name, headers) {
  const sender = request(`${BASE_URL}/api/media/upload?name=${name}`, { method: "POST", headers });
  const status = new Promise((resolve) => sender.on("response", (reply) => resolve(reply.statusCode)));
  sender.on("error", () => {}).flushHeaders();
  return { sender, status };
}

function drop(page, files) {
  return page.evaluate(
    (files) => {
      const dataTransfer = new globalThis.DataTransfer();
      for (const [name, bytes] of files) dataTransfer.items.add(new File([Uint8Array.from(bytes)], name));
      globalThis.document.body.dispatchEvent(new globalThis.DragEvent("drop", { dataTransfer, bubbles: true }));
    },
    Object.entries(files).map(([name, contents]) => [name, [...Buffer.from(contents)]]),
  );
}

async function openEditor(page, id) {
  await press(page, `More of ${id}`);
  await press(page, "Edit its shader");
}

async function retype(page, text) {
  await code(page).press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

test("dropped files become stages, several clips one bank, and an upload can be cancelled", async (t) => {
  const sandbox = new Sandbox(t);
  await sandbox.play(`${EMPTY}    source: [text: { size: 0.01 }]\n`);
  const page = await sandbox.openPage();
  await drop(page, { "Rotes Bild 東.png": png("red"), "photo.HEIC": "x" });
  await waitForText(page, "export it as JPEG");
  await sandbox.waitForColour(RED);
  await drop(page, { "one.nut": clip("blue"), "two.nut": clip("white") });
  await sandbox.waitForColour(BLUE);
  const font = readFileSync("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf").subarray();
  await press(page, "Add to post");
  await page.locator("#sheet input[type=file]").setInputFiles([
    { name: "Face.ttf", mimeType: "", buffer: font },
    { name: "green.cube", mimeType: "", buffer: Buffer.from("LUT_1D_SIZE 2\n0 1 0\n0 1 0\n") },
  ]);
  await sandbox.waitForColour(GREEN);
  await page.locator("#top").getByRole("button", { name: /^Save/ }).click();
  await eventually("it is saved", () => sandbox.read("show.yaml").includes("media/green.cube"));
  assert.match(sandbox.read("show.yaml"), /font: media\/Face.ttf.*media\/Rotes Bild 東.png.*one.nut.*two.nut/s);

  const network = await page.context().newCDPSession(page);
  const speeds = { offline: false, latency: 0, downloadThroughput: -1, uploadThroughput: 30_000 };
  await network.send("Network.emulateNetworkConditions", speeds);
  await press(page, "Add to source");
  await page
    .locator("#sheet input[type=file]")
    .setInputFiles({ name: "long.mov", mimeType: "", buffer: Buffer.alloc(3e6) });
  const isPartial = () => readdirSync(join(sandbox.folder, "media")).some((name) => name.endsWith(".mov"));
  await waitForText(page, /% · long.mov/);
  await eventually("the upload has begun", isPartial);
  await press(page, "Cancel the upload");
  await eventually("nothing is left of it", () => !isPartial());
});

test("an upload stays in its folder, overwrites nothing, and leaves nothing when it fails", async (t) => {
  const sandbox = new Sandbox(t);
  await sandbox.play(EMPTY);
  const media = join(sandbox.folder, "media");
  sandbox.write("real.nut", clip("blue"));
  await assertRefused(upload("page.html", "<script>"), 415, /no picture/);
  await assertRefused(upload("show.yaml", EMPTY), 415, /no picture/);
  await assertRefused(upload("junk.png", "junk"), 422, /format is unknown/);
  await assertRefused(upload("list.mp4", "ffconcat version 1.0\nfile real.nut\n"), 422, /playlist/);
  await assertRefused(
    upload("peek.fs", isf("vec4(1.0)", '"IMPORTED": {"a": {"PATH": "../../a.png"}}')),
    422,
    /outside/,
  );
  assert.equal(await beginUpload("huge.mov", { "Content-Length": 2 ** 37 }).status, 413);
  const chunked = beginUpload("long.wgsl");
  chunked.sender.write(Buffer.alloc(4 * 2 ** 20 + 1));
  assert.equal(await chunked.status, 413);
  const broken = beginUpload("half.mov", { "Content-Length": 9999 });
  await eventually("the upload has begun", () => readdirSync(media).length === 1);
  broken.sender.destroy();
  await eventually("nothing is left", () => !existsSync(media));

  assert.equal(await uploadedPath("../../.logo.png", png("red")), "media/logo.png");
  const first = readFileSync(join(media, "logo.png"));
  assert.equal(await uploadedPath("logo.png", png("blue")), "media/logo-2.png");
  assert.equal(await uploadedPath("logo.png", first), "media/logo.png");
  symlinkSync("../planted.png", join(media, "link.png"));
  assert.equal(await uploadedPath("link.png", first), "media/link-2.png");
  assert.deepEqual(readFileSync(join(media, "logo.png")), first);
  assert.ok(!existsSync(join(sandbox.folder, "planted.png")));
});

test("media and shaders need the token, and no path leads out of the show's folders", async (t) => {
  const [sandbox, elsewhere] = [new Sandbox(t), new Sandbox(t)];
  elsewhere.write("secret.png", png("red"));
  elsewhere.write("secret.wgsl", wgsl("vec4f(1.0)"));
  symlinkSync(elsewhere.folder, join(sandbox.folder, "out"));
  symlinkSync(join(elsewhere.folder, "secret.png"), join(sandbox.folder, "link.png"));
  symlinkSync("show.yaml", join(sandbox.folder, "setlist.wgsl"));
  sandbox.write("own.fs", isf("vec4(1.0)"));
  sandbox.write("logo.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><script>1</script></svg>');
  for (const bulk of ["node_modules", ".git"]) {
    mkdirSync(join(sandbox.folder, bulk));
    sandbox.write(`${bulk}/icon.png`, png("red"));
  }
  const show = await sandbox.play(EMPTY, "--audio off --midi off --http 0.0.0.0:9001");
  await assertRefused(upload("a.png", png("red")), 403, /Open the link/);
  await assertRefused(putShader({}), 403, /Open the link/);
  await assertRefused(api("media", { kinds: "image" }), 403, /Open the link/);

  const token = sandbox.read(".local/state/afterimage/token");
  const listed = await (await api("media", { kinds: "image", token })).json();
  assert.deepEqual(
    listed.files.map(({ path }) => path),
    ["logo.svg"],
  );
  const preview = await api("media/preview", { path: "logo.svg", token });
  assert.equal(preview.headers.get("content-type"), "image/jpeg");
  const headers = { "Content-Type": "application/json" };
  const put = (change) => api("shader", { token }, { method: "PUT", headers, body: JSON.stringify(change) });
  for (const folder of ["out", elsewhere.folder, `../${elsewhere.folder.split("/").at(-1)}`]) {
    await assertRefused(api("media", { kinds: "image", folder, token }), 403, /outside/);
    await assertRefused(api("media/preview", { path: `${folder}/secret.png`, token }), 403, /outside/);
    const path = `${folder}/secret.wgsl`;
    for (const route of ["shader", "shader/picture"]) await assertRefused(api(route, { path, token }), 403, /outside/);
    await assertRefused(put({ path, base: wgsl("vec4f(1.0)"), text: wgsl("vec4f(0.0)") }), 403, /outside/);
  }
  for (const path of ["show.yaml", "setlist.wgsl"]) await assertRefused(api("shader", { path, token }), 415, /\.wgsl/);
  const text = isf("vec4(1.0)", '"IMPORTED": {"a": {"PATH": "link.png"}}');
  assert.match((await (await put({ path: "own.fs", base: isf("vec4(1.0)"), text })).json()).mistake.message, /outside/);
  assert.equal(sandbox.read("own.fs"), isf("vec4(1.0)"));
  assert.equal(show.exitCode, null);
});

test("on a phone, the effect browser finds effects, shows the user's shaders, and asks for a file", async (t) => {
  const sandbox = new Sandbox(t);
  for (const folder of ["isf", "clips"]) mkdirSync(join(sandbox.folder, folder));
  sandbox.write("isf/Lime.fs", isf("vec4(0.0, 1.0, 0.0, 1.0)", '"DESCRIPTION": "All <b>green</b>."'));
  sandbox.write("isf/Lame.fs", isf("oops"));
  sandbox.write("clips/sea.nut", clip("blue"));
  await sandbox.play(EMPTY);
  const page = await sandbox.openPage(BASE_URL, phone(360, 640));
  await page.locator("#tabs").getByText("Edit").tap();
  await press(page, "Add to loop");
  assert.equal(await sheet(page).locator("h3").first().textContent(), "Motion for loop");
  await page.getByRole("searchbox").fill("twists point");
  await waitForText(sheet(page).getByRole("button", { name: "swirl" }), "Twists the picture");
  await press(page, "Done");

  await press(page, "Add to source");
  await press(page, "Your shaders");
  await waitForText(sheet(page), /^Line 3: .*oops/);
  await waitForText(sheet(page), "All <b>green</b>.");
  await page.getByRole("button", { name: "Lime" }).locator("img").tap();
  await sandbox.waitForColour(GREEN);

  await press(page, "Add to source");
  await page.getByRole("searchbox").fill("video");
  await press(page, "video");
  await page.getByRole("button", { name: "sea.nut" }).locator("img").waitFor();
  await press(page, "clips");
  await press(page, "Use this folder");
  await sandbox.waitForColour(BLUE);
});

test("the editor plays and writes only good versions, and loses no text", async (t) => {
  const sandbox = new Sandbox(t);
  const header = "{ version: 1, params: { gain: { default: 1, range: [0, 1] } } }";
  const [red, green, blue] = ["1, 0, 0", "0, 1, 0", "0, 0, 1"].map((rgb) => wgsl(`vec4f(${rgb}, 1)`, header));
  sandbox.write("own.wgsl", red);
  await sandbox.play(`${EMPTY}    source: [wgsl: { file: own.wgsl, gain: 0.5 }]\n`);
  const page = await sandbox.openPage();
  const isEditorLoaded = () =>
    page.evaluate(() => performance.getEntries().some(({ name }) => name.includes("codemirror")));
  assert.ok(!(await isEditorLoaded()));
  await openEditor(page, "own");
  await retype(page, wgsl("params.gain * oops", header));
  await waitForText(sheet(page), /^Line 3, column 26: .*oops/);
  assert.equal(await page.locator(".cm-lintRange-error").textContent(), "oops");
  assert.equal(sandbox.read("own.wgsl"), red);
  await sandbox.waitForColour(RED);

  await page.reload();
  await openEditor(page, "own");
  await waitForText(code(page), "oops");
  await retype(page, wgsl("vec4f(1.0)"));
  await waitForText(sheet(page), /uses something that this text takes away.*gain/);
  for (const [text, colour] of [
    [blue, BLUE],
    [green, GREEN],
  ]) {
    await retype(page, text);
    await sandbox.waitForColour(colour);
  }
  assert.deepEqual([sandbox.read("own.wgsl"), sandbox.read("own.wgsl.1.bak")], [green, red]);
  assert.ok(!existsSync(join(sandbox.folder, "own.wgsl.2.bak")));

  await retype(page, `${blue}(`);
  await waitForText(sheet(page), /^Line 5/);
  sandbox.write("own.wgsl", `${red}// theirs\n`);
  await press(page, "Keep mine");
  await code(page).press("Backspace");
  await sandbox.waitForColour(BLUE);
  assert.equal(sandbox.read("own.wgsl.2.bak"), `${red}// theirs\n`);
  sandbox.write("own.wgsl", `${green}// again\n`);
  await waitForText(code(page), "// again");
});

test("an embedded effect can be copied with what moves it, and every template plays", async (t) => {
  const sandbox = new Sandbox(t);
  const modulation = "    modulate:\n      - { from: bass, to: /fx/image/scale, depth: 0.1 } # pumps\n";
  sandbox.write("red.png", png("red"));
  mkdirSync(join(sandbox.folder, "media"));
  sandbox.write("media/image.wgsl", "taken");
  await sandbox.play(`${EMPTY}    source:\n      - image: { file: red.png }\n${modulation}`);
  const page = await sandbox.openPage();
  sandbox.sendOsc("/fx/image/scale", "f", "2");
  await eventually("it is set", async () => (await sandbox.value("/fx/image/scale")) === 2);
  await openEditor(page, "image");
  await press(page, "Edit a copy");
  await waitForText(sheet(page), "Live, and saved.");
  assert.equal(await sandbox.value("/fx/image/scale"), 2);
  await retype(page, sandbox.read("media/image-2.wgsl").replace("return light;", "return light.bgra;"));
  await sandbox.waitForColour(BLUE);
  await page.locator("#top").getByRole("button", { name: /^Save/ }).click();
  await eventually("it is saved", () => sandbox.read("show.yaml").includes("media/image-2.wgsl"));
  assert.ok(sandbox.read("show.yaml").endsWith(modulation));

  await press(page, "Done");
  await press(page, "Add to post");
  await press(page, "New shader");
  await page.getByRole("textbox", { name: "The shader's name" }).fill("mine");
  await press(page, "ISF filter");
  await waitForText(sheet(page), "Live, and saved.");
  await eventually("its stage plays", async () => (await sandbox.value("/fx/mine/amount")) > 0);
  const { TEMPLATES } = await import("../src/shader-editor-templates.js");
  for (const { file, text } of TEMPLATES) assert.equal((await (await upload(file, text)).json()).verdict.mistake, null);
});
