// The long connection's protobuf, as far as the stand-in needs it. It shares no code with the SDK.
import { Buffer } from "node:buffer";

const FIELDS = { seq: 1, log: 2, service: 3, method: 4, header: 5, payload: 8 };

const varint = (value) => value < 0x80 ? [value] : [0x80 | value & 0x7f, ...varint(value >>> 7)];

function field(number, value) {
  if (typeof value === "number") return Buffer.from([number * 8, ...varint(value)]);
  const bytes = Buffer.from(value);
  return Buffer.concat([Buffer.from([number * 8 + 2, ...varint(bytes.length)]), bytes]);
}

function readFields(bytes: Buffer, at = 0) {
  const number = (shift = 1) =>
    bytes[at] < 0x80 ? bytes[at++] * shift : (bytes[at++] - 0x80) * shift + number(shift * 0x80);
  const found = [];
  while (at < bytes.length) {
    const [key, size] = [number(), number()];
    if (key % 8 === 2) found.push({ number: key >> 3, bytes: bytes.subarray(at, at += size) });
  }
  return found;
}

/** `method` is 0 for control and 1 for data. */
export function writeFrame(method: number, headers, payload) {
  const pairs = Object.entries(headers).map(([key, value]) => Buffer.concat([field(1, key), field(2, String(value))]));
  return Buffer.concat([
    ...[FIELDS.seq, FIELDS.log, FIELDS.service].map((number) => field(number, 1)),
    field(FIELDS.method, method),
    ...pairs.map((pair) => field(FIELDS.header, pair)),
    field(FIELDS.payload, payload),
  ]);
}

export function readFrame(data: ArrayBuffer) {
  const all = readFields(Buffer.from(data));
  const named = (wanted) => all.filter(({ number }) => number === wanted).map(({ bytes }) => bytes);
  const pairs = named(FIELDS.header).map((pair) => readFields(pair).map(({ bytes }) => String(bytes)));
  return { headers: Object.fromEntries(pairs), payload: String(named(FIELDS.payload)[0] ?? "") };
}
