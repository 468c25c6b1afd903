// A chart as a file: on white, with its title and legend, in a font that every machine has.

import { ranged, scales, written } from "./axes.js";
import { make, save, svgText, textWidth } from "./dom.js";
import { keys, paint, SWATCH } from "./paint.js";
import { INK } from "./traces.js";

// In pixels; `zoom` enlarges all that is drawn.
export const SIZES = {
  "Slide, 16:9": { width: 800, height: 450, zoom: 1.6 },
  "Paper, one column": { width: 480, height: 360, zoom: 1 },
  "Paper, full width": { width: 960, height: 450, zoom: 1 },
};
const FONT = { size: 14, family: "Arial, Helvetica, sans-serif", colour: "rgb(29,35,48)" };
const MARGIN = 10;
const ROW = 21; // the height of a line of the title or the legend
const SPACE = 5;
const PNG_DENSITY = 3;

// Sets things of known `width` in rows, as words are set. Each draws itself at an x and a y.
function flow(things, room) {
  let x = 0;
  let rows = things.length ? 1 : 0;
  let svg = "";
  for (const { width, draw } of things) {
    if (x && x + width > room) {
      x = 0;
      rows += 1;
    }
    svg += draw(x, (rows - 0.5) * ROW);
    x += width;
  }
  return { svg, height: rows * ROW };
}

// The title in as few lines as fit.
function titleLines(title, room) {
  const lines = [];
  for (const word of title.split(" ").filter(Boolean)) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length && textWidth(longer, FONT, 700) <= room) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  const draw = (line) => (x, y) => svgText(line, x, y, "start", 'font-weight="700"');
  return lines.map((line) => ({ width: room, draw: draw(line) }));
}

function legendEntry({ before, after, width, svg }) {
  const lead = before ? textWidth(before, FONT) + SPACE : 0;
  const draw = (x, y) => `${svgText(before, x, y, "start")}
    <g transform="translate(${x + lead},${y - SWATCH.height / 2})">${svg}</g>
    ${svgText(after, x + lead + width + SPACE, y, "start")}`;
  return { width: lead + width + textWidth(after, FONT) + 4 * SPACE, draw };
}

// On the screen a matrix tells its numbers on hover. In a file it needs its scale.
function withScale(trace) {
  if (!trace.texttemplate) return trace;
  const ticktext = [trace.zmin, trace.zmax].map((end) => written(end, {}, 3));
  return { ...trace, showscale: true, colorbar: { ticktext } };
}

// Drawing programs know neither CSS's variables nor its rgba().
const portable = (svg) =>
  svg
    .replace(/="var\(--lr-paper\)"/g, '="#fff"')
    .replace(/(fill|stroke)="rgba\(([^"]*),([^",]*)\)"/g, '$1="rgb($2)" $1-opacity="$3"');

function drawing(figure, frame, { width, height, zoom }, title) {
  const room = width - 2 * MARGIN;
  const head = flow(titleLines(title, room), room);
  const legend = flow(keys(figure.data.map(withScale), FONT.colour).map(legendEntry), room);
  const tall = Math.max(height - 2 * MARGIN - head.height - legend.height, height / 2);
  const whole = tall + 2 * MARGIN + head.height + legend.height;
  const layout = ranged(figure);
  const plot = paint({ ...figure, layout }, scales(layout, room, tall, FONT), frame, true);
  const below = (top, svg) => `<g transform="translate(${MARGIN},${MARGIN + top})">${svg}</g>`;
  return portable(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${whole}"
    width="${width * zoom}" height="${whole * zoom}" color="${INK}" fill="${INK}"
    font-family="${FONT.family}" font-size="${FONT.size}">
    <rect width="100%" height="100%" fill="#fff"/>${below(0, head.svg)}${below(head.height, plot)}
    ${below(head.height + tall, legend.svg)}</svg>`);
}

async function asPng(address) {
  const image = make("img", { src: address });
  await image.decode();
  const width = PNG_DENSITY * image.width;
  const height = PNG_DENSITY * image.height;
  const canvas = make("canvas", { width, height });
  canvas.getContext("2d").drawImage(image, 0, 0, width, height);
  return URL.createObjectURL(await new Promise((made) => canvas.toBlob(made)));
}

export async function saveImage(name, format, figure, frame, size, title) {
  const file = new Blob([drawing(figure, frame, size, title)], { type: "image/svg+xml" });
  const address = URL.createObjectURL(file);
  save(`${name}.${format}`, format === "png" ? await asPng(address) : address);
}
