import { callHost } from "../../client/host.ts";
import type { Job } from "../../core/job.ts";
import { jobState, jobSubject } from "../../show/job.ts";
import { age } from "../../show/session.ts";
import type { Command } from "../exchange.ts";
import { wordsOf } from "../parse.ts";
import type { Running } from "../running.ts";

export function jobLine(bot: Running, job: Job): string {
  const subject = bot.redact(jobSubject({ ...job, command: bot.redact(job.command) }));
  return [job.id, jobState(bot.t, job), age(job.startedAt), subject].join(" · ");
}

export const jobs: Command = async (exchange, text) => {
  const { bot } = exchange;
  const { client } = bot;
  const [verb, ...words] = wordsOf(text);
  if (verb?.toLowerCase() !== "stop") {
    const all = await client.call("jobs", { session: (await exchange.session(text)).id });
    return exchange.page(exchange.lines(all.map((job) => jobLine(bot, job)))) || bot.t.jobs.none;
  }
  const job = words.pop();
  if (!job) throw exchange.usage("jobs");
  const { id } = await exchange.session(words.join(" "));
  return exchange.lines([jobLine(bot, await callHost({ home: client.home, id }, "stopJob", { job }))]);
};
