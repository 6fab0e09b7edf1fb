// The words by which programs say that they delete something.
import { wordSet } from "../../../core/text/word_lists.ts";

/** These mean deletion wherever they are in a name, as in `batch-delete-image` or `apps:destroy`. */
const STRONG_VERBS = wordSet(
  `delete deletion destroy drop purge wipe erase terminate truncate flushall flushdb nuke obliterate teardown deprovision
  decommission expunge`,
);
/** These mean deletion only at the start or the end of a name. */
const WEAK_VERBS = wordSet(
  "rm rb rmdir del remove prune forget uninstall undeploy flush empty expire deregister undefine",
);
export const DELETING_VERBS = STRONG_VERBS.union(WEAK_VERBS);

/** These mean deletion only if the command also names something that holds data. */
const RESETTING_VERBS = wordSet("reset fresh clean clear recreate refresh replant rollback undo downgrade");
const DATA_NOUNS = wordSet(
  `db database databases pg postgres mysql mongo redis ecto migrate migration migrations schema table tables volume volumes
  bucket buckets queue queues topic topics cluster infra backup backups secrets flyway rabbitmqctl kubeadm`,
);

/** Splits a name such as `db:drop` or `deleteVolume` into lower-case words. A path or a phrase has none. */
export function tokensOf(word: string): string[] {
  if (!/^[a-z][\w:-]{0,80}(\.(drop|reset|destroy))?$/i.test(word)) return [];
  return word.replace(/^(drop|reset|wipe)db$/, "$1-db").split(/[-_:.]+|(?<=[a-z])(?=[A-Z])/).map((token) =>
    token.toLowerCase()
  );
}

/** Whether a subcommand's name says that it deletes. */
export function isDeletingName(tokens: string[]): boolean {
  return tokens.some((token) => STRONG_VERBS.has(token)) ||
    [tokens[0], tokens.at(-1)].some((one) => WEAK_VERBS.has(one!));
}

/** Whether these words, taken together, delete or reset something that holds data, as `db:reset` does. */
export function deletesData(tokens: string[]): boolean {
  return tokens.some((token) => DATA_NOUNS.has(token)) &&
    tokens.some((token) => STRONG_VERBS.has(token) || RESETTING_VERBS.has(token) || token === "flush");
}
