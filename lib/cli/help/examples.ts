/** Each line is shown in the help of the command, or subcommand, that it begins with. */
export const EXAMPLES: string[] = `
start claude "Fix the failing test" --name fix
start codex "Upgrade the linter" --auto --check "npm test"
start claude,codex "Make the import faster" --approve-edits
start opencode "Write the docs" --max-cost 2.50
start shell -- npm run dev
list
list --json
status fix
history
history --agent claude
history --grep "login" --since 2d
usage --since 1d --by project
resume fix
resume fix --max-tokens 2000000
resume 0b5c1d0e-7a52-4c6f-9d3e-51f0c2a7b8e4 --agent claude
resume --all
kill fix
say fix "Add a test for that too" --wait
say fix "Match this design" --image mockup.png
say fix "Stop, use the v2 API" --now
queued fix
withdraw fix
abort fix
wait fix --timeout 600
attach fix
keys fix Down Enter
set fix model sonnet
set-mode fix plan
perms
allow fix
allow fix --always
deny fix --reason "Use the staging database"
policy check -- git push
policy allow "npm test *"
policy import
policy mode fix approve-edits
audit
trust
tui
screen fix
logs fix --follow
logs fix --type tool
summary fix
progress fix
replay fix
diff fix
diff fix --turn 2
compare fix-claude fix-codex
check fix
run fix -- npm test
path fix
undo fix
undo fix --to 1
sync fix
merge fix
merge fix --squash
pr fix --draft
discard fix
prune --dry-run
exec codex "Why does the build fail?" --format quiet
exec claude "Fix the lint warnings" --approve-edits --max-cost 1
exec "List the TODO comments" --output-schema todos.schema.json
review codex
review claude --base main
queue add codex "Upgrade the linter" --auto
queue list
queue wait run_3f2a
queue resume
queue cancel run_3f2a
schedule add "30 2 * * 1-5" codex "Fix the lint" --auto
schedule list
schedule run sch_9c1e
schedule remove sch_9c1e
monitor fix --regex ERROR -- tail -f app.log
background fix -- npm run build
jobs fix
machine add box me@build-box
machine list
bots
bots setup telegram
http
mcp
skill
agent
memory list
init
init --yes
doctor
doctor claude
adapters
config
config --schema
completions bash
demo
demo --web
web
web devices
web revoke phone
daemon
stop-daemon
restart-daemon
`.trim().split("\n");

/** `name` is the command's words, such as "queue add". */
export function examplesOf(name: string): string[] {
  return EXAMPLES.filter((line) => `${line} `.startsWith(`${name} `)).map((line) => `codemonkey ${line}`);
}
