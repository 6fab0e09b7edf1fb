// Extracts the text, images, files and audio from each type of Feishu message.
import * as v from "valibot";
import { readJson } from "../transport/http.ts";
import { isAutomaticLink, linkText, stringsUnder } from "../transport/inbound.ts";

const text = v.fallback(v.string(), "");
const FileKey = v.object({ file_key: v.string(), file_name: text });
const PostNode = v.object({
  tag: v.string(),
  text,
  href: text,
  user_id: text,
  user_name: text,
  image_key: text,
  file_key: text,
  file_name: text,
  language: text,
  emoji_type: text,
});
const Post = v.object({ title: text, content: v.array(v.array(PostNode)), files: v.fallback(v.array(FileKey), []) });
const Audio = v.object({ file_key: v.string(), duration: v.fallback(v.nullable(v.number()), null) });
/** Matches whole mention keys only, because @_user_1 is a prefix of @_user_10. */
const MENTION = /@_(?:user_\d+|all)\b( ?)/g;

export interface Content {
  text: string;
  imageKeys: string[];
  files: v.InferOutput<typeof FileKey>[];
  audio: v.InferOutput<typeof Audio> | null;
}

/** Maps a mention's key to the name that replaces it. The bot's own name is empty. */
export type MentionNames = Map<string, string>;

function replaceMentions(text: string, names: MentionNames): string {
  return text.replace(MENTION, (whole, space) => {
    const name = names.get(whole.trimEnd());
    return name === undefined ? whole : name && `@${name}${space}`;
  });
}

/** In a text message, Feishu writes whatever it took for a link as a markdown link. */
function unwrapLinks(text: string): string {
  return text.replace(
    /\[([^\s[\]]{1,2000})\]\(((?:[^\s()]|\([^\s()]{0,200}\)){1,2000})\)/g,
    (link, label, target) => /^(https?|mailto|tel):/i.test(target) && isAutomaticLink(label, target) ? label : link,
  );
}

function nodeText(node: v.InferOutput<typeof PostNode>, names: MentionNames): string {
  switch (node.tag) {
    case "at":
      return names.get(node.user_id) === "" ? "" : `@${names.get(node.user_id) ?? node.user_name}`;
    case "a":
      return linkText(node.text, node.href);
    case "code_block":
      return `\`\`\`${node.language.toLowerCase()}\n${node.text.replace(/\n$/, "")}\n\`\`\``;
    case "emotion":
      return `[${node.emoji_type}]`;
    case "hr":
      return "---";
    case "media":
      return "[video]";
    default:
      return node.text;
  }
}

function readPost(json: string, names: MentionNames): Content | null {
  const post = readJson(Post, json) ?? Object.values(readJson(v.record(v.string(), Post), json) ?? {})[0];
  if (!post) return null;
  const lines = post.content.map((nodes) => nodes.map((node) => nodeText(node, names)).join(""));
  const imageKeys = post.content.flat().filter(({ tag }) => tag === "img").map(({ image_key }) => image_key);
  const files = [...post.content.flat().filter(({ file_key }) => file_key), ...post.files];
  return { text: [post.title, ...lines].join("\n").trim(), imageKeys, files, audio: null };
}

/** Returns null for an unsupported message type, and for content that does not match its type. */
export function readContent(type: string, json: string, names: MentionNames): Content | null {
  const nothing: Content = { text: "", imageKeys: [], files: [], audio: null };
  switch (type) {
    case "text": {
      const content = readJson(v.object({ text: v.string() }), json);
      return content && { ...nothing, text: replaceMentions(unwrapLinks(content.text), names).trim() };
    }
    case "post":
      return readPost(json, names);
    case "image": {
      const content = readJson(v.object({ image_key: v.string() }), json);
      return content && { ...nothing, imageKeys: [content.image_key] };
    }
    case "file":
    case "media": {
      const file = readJson(FileKey, json);
      return file && { ...nothing, files: [file] };
    }
    case "audio": {
      const audio = readJson(Audio, json);
      return audio && { ...nothing, audio };
    }
    default:
      return null;
  }
}

/** Like `readContent`, but it also reads a card, and returns nothing for what it cannot read. */
export function readQuotedContent(type: string, json: string, names: MentionNames): Content {
  const lines = type === "interactive" ? stringsUnder(["title", "text", "content"], readJson(v.unknown(), json)) : [];
  return readContent(type, json, names) ?? { text: lines.join("\n"), imageKeys: [], files: [], audio: null };
}
