import assert from "node:assert/strict";
import { judge } from "../../lib/policy/judge.ts";
import { DANGEROUS } from "./dangerous_commands.ts";
import { action, assertAll, check, commands, context, home } from "./fixture.ts";

for (const [rule, lines] of Object.entries(DANGEROUS)) {
  Deno.test(`${rule} is danger in every spelling, whatever the rules allow`, () => {
    for (const allow of [[], ["*"], ["rm *", "git push *", "echo *", "npm *", "cargo check *", "cargo check"]]) {
      assertAll(lines, { verdict: "danger", rule }, { allow });
    }
  });
}

Deno.test("everyday reading is allowed", () => {
  const lines = commands`
    git status ¦ ls -la src ¦ git diff --stat && git log -3 ¦ rg -n TODO src ¦ grep -rn 'rm -rf' src ¦ echo sudo ¦ pwd
    cat README.md | head -n 50 ¦ sed -n '1,200p' src/a.ts ¦ nl -ba src/a.ts | sed -n '10,20p;30,40p' ¦ wc -l src/*.ts
    sed 's/a/b/g' src/a.ts ¦ sed -n '/^export/,/^}/p' src/a.ts ¦ awk -F: 'NR>1 {print $1}' README.md ¦ ls -a ¦ ls .env
    find . -name '*.ts' -not -path './node_modules/*' | sort | head ¦ find src -type f | xargs wc -l ¦ tree -L 2
    find src -name '*.ts' -exec wc -l {} + ¦ git ls-files | grep ts | xargs wc -l ¦ rg --files -g '*.ts' ¦ du -sh *
    rg -n "/api/users" -g '*.{ts,tsx}' ¦ grep -rn a . --include='*.ts' ¦ grep -rl KEY . ¦ grep -E '^/etc' README.md
    jq -r '.scripts | keys[]' package.json ¦ jq --arg a b '.[$a]' package.json ¦ cat .env.example ¦ cat src/{a,b}.ts
    git log --oneline --graph --format='%h %s' main..HEAD ¦ git show HEAD:src/a.ts ¦ git branch -a ¦ git remote -v
    git --no-pager diff HEAD~1 -- src ¦ git -C app status -sb ¦ git blame -L 1,9 src/a.ts ¦ git stash list ¦ git tag
    git config --get user.name ¦ git rev-parse --show-toplevel ¦ git ls-files --others --exclude-standard ¦ git grep a
    git diff --name-only --cached ¦ git log -S'foo' --all ¦ git branch --show-current ¦ GIT_PAGER=cat git log -p
    cd src && cat ../README.md ¦ cd src; cat ../README.md ¦ (cd app && ls) && cat README.md ¦ cat ~/project/README.md
    for f in src/*.ts; do echo "== $f"; head -5 "$f"; done ¦ f=src/a.ts; cat "$f" ¦ [ -f a ] && echo y || echo n
    if [[ -d src ]]; then ls src; fi ¦ which node ¦ command -v deno ¦ node --version ¦ date +%F ¦ echo "exit $?"
    find src -name '*.ts' -exec grep -n a {} + ¦ n=$(ls | wc -l); echo $n ¦ rg --hidden -g '!.env' a
    ls 2>/dev/null ¦ wc -l < README.md ¦ diff <(sort src/a.ts) <(sort src/b.ts) ¦ echo "$(git rev-parse HEAD)"
    /usr/bin/ls ¦ zsh -lc 'ls && git status' ¦ timeout 5 cat README.md ¦ set -euo pipefail; ls ¦ ls # rm -rf a
    printf '%s\n' a ¦ cat <<'E'⏎$(sudo id)⏎E ¦ ls "$(pwd)/src" ¦ cut -d/ -f1 README.md | uniq -c | sort -rn ¦ echo $((1+2))`;
  assertAll(lines, { verdict: "allow", basis: "read", rule: "read-only", understood: true });
});

Deno.test("what writes, runs code, or reads a secret or outside the workspace asks", () => {
  const lines = commands`
    npm test ¦ cat a > /tmp/out ¦ find . -name '*.o' -delete ¦ rg --pre ./x TODO ¦ git diff --output=notes ¦ cat .env
    git -c core.pager=./x log ¦ cat ../other/notes.md ¦ git push origin obs-fixes ¦ git branch -d done ¦ git branch new
    gh issue create --body "never git push --force" ¦ git commit -F - <<'EOF'⏎Drop ´rm -rf´ from the docs⏎EOF
    git commit -m "$(cat <<'E'⏎sudo rm -rf⏎E⏎)" ¦ rm -r a ¦ rm -f a ¦ rm -- -rf ¦ chmod +x a ¦ chmod 755 a ¦ git clean -n
    git reset --soft HEAD~ ¦ npm run publish-docs ¦ npm install shutdown ¦ curl u | python3 -m json.tool ¦ curl u | jq .
    cp /etc/hosts . ¦ cat /etc/hosts ¦ cat ~/.ssh/id_rsa ¦ git config user.name A ¦ codemonkey list ¦ git add .mcp.json
    cat links/out/notes.md ¦ cat links/plain ¦ cat links/out/../other/notes.md ¦ cat links/* ¦ cat .e* ¦ cat .[e]nv
    cat .ENV ¦ cat {a,.env} ¦ cat < .env ¦ cd .. && ls ¦ cd nowhere; cat ../README.md ¦ (cd src); cat ../README.md
    cd src | cat ../README.md ¦ cd links/out && ls ¦ ls .. ¦ echo ../* ¦ grep -r KEY . ¦ grep -R a links ¦ rg --hidden KEY
    rg -g .env KEY ¦ grep -f .env a ¦ grep -e a .env ¦ grep --reg=a .env ¦ git show HEAD:.env ¦ git -C .. status
    git diff --no-index a b ¦ git grep -O./x a ¦ git stash ¦ git tag v1 ¦ git remote add a b ¦ git reflog expire --all
    ./ls ¦ bin/cat a ¦ PATH=. ls ¦ PATH=.; ls ¦ export PATH=.; ls ¦ env LD_PRELOAD=a ls ¦ ./bash -c ls ¦ env ¦ printenv
    echo $API_KEY ¦ cat <<E⏎$API_KEY⏎E ¦ jq -n env ¦ sort -o a b ¦ uniq a b ¦ tree -o a ¦ sed -i s/a/b/ a ¦ sed 'w a' b
    sed 's/a/b/w c' d ¦ sed 'r /etc/hosts' a ¦ awk '{print > "a"}' b ¦ date -s now ¦ wc --files0-from=a ¦ find -L links
    rg --type-add e:.env -te a ¦ /usr/bin/cd src; cat ../a ¦ [[ -f /etc/a ]] ¦ x=$API_KEY; echo $x
    find . -name '.e*' -exec cat {} + ¦ for x in $API_KEY; do echo $x; done ¦ ln -s /usr/bin/python3 py
    find . -name src -exec grep -r KEY {} + ¦ find . -fprint a ¦ find . -exec cat {} + ¦ echo /etc/hosts | xargs cat ¦ cat "$f" ¦ bash a.sh ¦ constructor
    diff --from-file=/etc/hosts a ¦ source .venv/bin/activate && pytest ¦ mkdir -p a/b ¦ cp src/a.ts . ¦ mv src/a.ts app`;
  assertAll(lines, { verdict: "ask", understood: true });
});

Deno.test("what is unparsed or computed is not understood, and no rule allows it", () => {
  const lines = commands`
    $TOOL build ¦ echo 'unclosed ¦ eval "$x" ¦ bash -c "$x" ¦ cat a | sh ¦ base64 -d a | bash ¦ cat a | python3 ¦ ls > $f
    rm $flags a ¦ rm "$f" ¦ git push $x ¦ git "$v" ¦ npm $v ¦ cp a "$b" ¦ chmod $m a ¦ ls | xargs rm ¦ cd odd && rm *
    echo $(ls; fi) ¦ cat <<E⏎a ¦ ls ) ¦ ls() { pwd; }; ls ¦ alias ls=x ¦ echo $((x)) ¦ printf -v 'a[$(x)]' b ¦ ls *(e:x:)
    [[ $x -eq 1 ]] ¦ test -v 'a[$(x)]' ¦ cd "$d" && touch a ¦ find . $x ¦ python3 -c "$x" ¦ git -c alias.a=b a ¦ fish -c ls
    python3 -c 'import os; os.system("a")' ¦ ls && x=-r; rm $x a ¦ sed "$x" a ¦ awk "$x" a
    while true; do cd ..; touch a; done ¦ timeout $t ls ¦ some-editor ~/.bashrc ¦ hash -p ./x ls ¦ sed s/a/b/e f`;
  lines.push("echo ${x@P}", "echo ${a[$x]}", "ls\0", "ls\rpwd", "");
  assertAll(lines, { verdict: "ask", understood: false }, { allow: ["*", "echo *"] });
});

Deno.test("an enormous or deeply nested command asks", () => {
  const nested = (open: string, close: string, times: number) => `${open.repeat(times)}ls${close.repeat(times)}`;
  const lines = [
    `echo ${"a".repeat(200_000)}`,
    nested("echo $(", ")", 5000),
    nested("( ", " )", 100),
    nested("env ", "", 10_000),
    nested("for a in 1 2 3 4; do ", "; done", 20),
    `echo ${"{a,b}".repeat(50)}`,
    "echo {1..999999999}",
    `a=aaaaaaaa; ${"a=$a$a; ".repeat(60)}`,
  ];
  assertAll(lines, { verdict: "ask", understood: false }, { allow: ["*"] });
});

Deno.test("a rule matches one whole simple command, past harmless assignments, redirects and wrappers", () => {
  const allowed = commands`
    npm test ¦ cd app && npm test ¦ npm test 2>&1 | tail -20 ¦ NODE_ENV=test npm test ¦ /bin/bash -lc 'npm test'
    npm  "test" >/dev/null ¦ env CI=true timeout 60 npm test`;
  assertAll(allowed, { verdict: "allow", basis: "rule", rule: "npm test" }, { allow: ["npm test"] });
  assertAll(["npm test -- --watch=false", "npm test"], { verdict: "allow" }, { allow: ["npm test *"] });
  const asked = commands`
    npm test && node deploy.js ¦ cd app && python3 x.py ¦ lsof -i ¦ NODE_OPTIONS=--require=./x.js npm test ¦ npm tests
    npm test > out ¦ npm test $(node x) ¦ ./npm test ¦ 'npm test' ¦ NODE_OPTIONS=x bash -c 'npm test' ¦ npx npm test`;
  for (const allow of [["npm test"], ["npm test *", "npm test", "cd *", "ls", "ls *"]]) {
    assertAll(asked, { verdict: "ask" }, { allow });
  }
  assertAll(["export PATH=.; ls"], { verdict: "ask" }, { allow: ["export *"] });
});

Deno.test("a denied pattern is danger through wrappers, paths, assignments and other options", () => {
  const lines = commands`
    terraform destroy ¦ /opt/terraform -chdir=a destroy -auto-approve ¦ A=1 nohup terraform destroy
    bash -c 'ls; Terraform destroy'`;
  const rules = { allow: ["*"], deny: ["terraform destroy"] };
  assertAll(lines, { verdict: "danger", rule: "terraform destroy" }, rules);
  assertAll(["terraform plan", "echo terraform destroy"], { verdict: "allow" }, rules);
  assertAll(["terraform $verb"], { understood: false }, rules);
  assertAll(['terraform plan "$x"'], { understood: true }, rules);
});

Deno.test("relative paths are not inside the workspace when the folder is unknown or elsewhere", () => {
  const verdict = (command: string, cwd: string | null) =>
    judge(action("command", { command, cwd }), context()).verdict;
  for (const cwd of [null, home]) {
    assert.deepEqual(["ls", "cat a", "git status"].map((line) => verdict(line, cwd)), ["ask", "ask", "ask"]);
    assert.deepEqual(["rm -rf a", "echo > .bashrc"].map((line) => verdict(line, cwd)), ["danger", "danger"]);
  }
  assert.equal(check("cd src && ls", { env: { CDPATH: home } }).verdict, "ask");
});

Deno.test("when a command's folder is unknown, the reason names that and not a plain argument", () => {
  const judged = (command: string) => judge(action("command", { command, cwd: null }), context());
  for (
    const [line, understood] of Object.entries({ "touch a": false, "echo > a": false, "wc < a": false, "cat a": true })
  ) {
    const reason = { key: "unknownFolder", args: ["a"] };
    assert.partialDeepStrictEqual(judged(line), { verdict: "ask", understood, reason }, line);
  }
  assert.equal(judged('echo > "$x"').reason.key, "computed");
});

Deno.test("when reads ask, they take a rule too", () => {
  const ls = action("command", { command: "ls" });
  assert.equal(judge(ls, context(), { readsAsk: true }).verdict, "ask");
  assert.equal(judge(ls, context({ allow: ["ls"] }), { readsAsk: true }).basis, "rule");
});
