// Shows an agent's Markdown. Elements are built from the parser's tokens, so no text is ever read as HTML.
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import type { ComponentChildren, JSX } from "preact";
import { useMemo } from "preact/hooks";
import { escapeControls } from "../../lib/core/text/escape.ts";
import { CodeBlock, withUnseenMarked } from "./code.tsx";

/** Longer text stays plain, because parsing it after each streamed piece would hold up the page. */
const MAX_PARSED_CHARS = 50_000;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', "#39": "'", nbsp: "\u00a0" };

/** Anything but a web address stays text. The app's own addresses do too, so that no link can pair or steer it. */
export function ExternalLink({ href, children }: { href: string; children: ComponentChildren }): JSX.Element {
  const isWeb = /^https?:\/\//i.test(href) && URL.canParse(href) && new URL(href).origin !== location.origin;
  return isWeb
    ? <a href={href} title={href} target="_blank" rel="noopener noreferrer">{children}</a>
    : <span>{children}</span>;
}

function Table({ token: { header, rows } }: { token: Tokens.Table }): JSX.Element {
  return (
    <div class="wide" tabIndex={0}>
      <table>
        <thead>
          <tr>{header.map((cell, index) => <th key={index}>{elements(cell.tokens)}</th>)}</tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>{row.map((cell, index) => <td key={index}>{elements(cell.tokens)}</td>)}</tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function element(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "paragraph":
      return <p>{elements(token.tokens)}</p>;
    case "heading":
      return token.depth < 3 ? <h2>{elements(token.tokens)}</h2> : <h3>{elements(token.tokens)}</h3>;
    case "blockquote":
      return <blockquote>{elements(token.tokens)}</blockquote>;
    case "list": {
      const items = token.items.map((item, index) => <li key={index}>{elements(item.tokens)}</li>);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "table":
      return <Table token={token} />;
    case "code":
      return <CodeBlock text={token.text} language={token.lang?.split(" ")[0] ?? ""} />;
    case "codespan":
      return <code>{withUnseenMarked(token.text)}</code>;
    case "strong":
      return <strong>{elements(token.tokens)}</strong>;
    case "em":
      return <em>{elements(token.tokens)}</em>;
    case "del":
      return <del>{elements(token.tokens)}</del>;
    case "link":
      return <ExternalLink href={token.href}>{elements(token.tokens)}</ExternalLink>;
    case "image":
      return <ExternalLink href={token.href}>[{escapeControls(token.text || token.href)}]</ExternalLink>;
    case "br":
      return <br />;
    case "hr":
      return <hr />;
    case "escape":
      return token.text;
    case "text":
      return token.tokens
        ? elements(token.tokens)
        : escapeControls(token.text).replace(/&(amp|lt|gt|quot|#39|nbsp);/g, (_, name) => ENTITIES[name]!);
    default:
      return escapeControls(token.raw);
  }
}

function elements(tokens: Token[]): ComponentChildren {
  return tokens.map((token) => element(token as MarkedToken));
}

function parse(text: string): ComponentChildren {
  try {
    if (text.length <= MAX_PARSED_CHARS) return elements(new Lexer({ gfm: true }).lex(text));
  } catch (error) {
    // Thousands of nested quotes overflow the stack.
    console.warn(error);
  }
  return <p>{escapeControls(text)}</p>;
}

export function Markdown({ text }: { text: string }): JSX.Element {
  return useMemo(() => <div class="markdown">{parse(text)}</div>, [text]);
}
