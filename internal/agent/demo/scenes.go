package demo

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"
)

// The prompts that play a scene: a made-up piece of work on a web shop.
const (
	PromptFix       = "Some customers are charged a cent too much at checkout. Find out why and fix it."
	PromptExplain   = "Nice. Write that up for the pull request."
	PromptTriage    = "What is going on with the failed payments this morning?"
	PromptMigrate   = "Add an index on orders.customer_id and apply it to staging."
	PromptDesign    = "Add a cache in front of the product search."
	PromptUpgrade   = "Upgrade the router to v7 and make sure the browser tests still pass."
	PromptAudit     = "Audit every API route for missing permission checks."
	PromptRelease   = "Get 2.4 ready for release. Start with a security audit."
	PromptHandOver  = "The rounding fix is merged as `a41c9e2`. Please add it to the **2.4** notes:\n\n- totals are now summed in whole cents\n- 212 orders are owed a refund"
	PromptTranslate = "Translate the checkout page into German and French."
	PromptTypes     = "Turn on strict type checks, and fix every error."
	PromptAltText   = "Write alt text for all product pictures."
)

// streamGap is the pause between the pieces of a reply that is meant to be watched.
const streamGap = 120 * time.Millisecond

func scenes() map[string]func(*agent) {
	return map[string]func(*agent){
		PromptFix: (*agent).fixRounding, PromptExplain: (*agent).writeUp, PromptTriage: (*agent).triage,
		PromptMigrate: (*agent).migrate, PromptDesign: (*agent).designCache, PromptUpgrade: (*agent).upgrade,
		PromptAudit: (*agent).audit, PromptRelease: (*agent).audit, PromptHandOver: (*agent).noteRelease,
		PromptTranslate: (*agent).translate, PromptTypes: (*agent).tighten, PromptAltText: (*agent).describePictures,
		PromptGiftCards: (*agent).shareOut, taskRedeem: (*agent).redeem, taskShow: (*agent).showBalance, taskHelp: (*agent).writeHelp,
	}
}

// act plays calls and words in order, until the turn halts.
func (a *agent) act(steps ...func()) {
	for _, step := range steps {
		if !a.halted() {
			step()
		}
	}
}

func (a *agent) says(text string) func() { return func() { a.say(text) } }

func (a *agent) calls(t tool) func() { return func() { a.call(t) } }

// uses is a step that calls a tool, which needs no permission and gives a fixed result.
func (a *agent) uses(name string, input object, result string) func() {
	return a.calls(tool{name: name, input: input, run: func(toolCall) (string, any) { return result, nil }})
}

func (a *agent) fixRounding() {
	a.act(
		func() {
			a.reason("One cent, and only sometimes: that points to floating point, or to rounding each line.", "I'll start where the total is worked out.")
		},
		a.uses("Grep", object{"pattern": "toFixed", "path": "src"}, "src/cart/total.ts:14:    sum += Number((line.price * line.quantity * (1 + tax)).toFixed(2));"),
		a.calls(a.delegate("Find every caller of cartTotal", "src/checkout/pay.ts", "const amount = cartTotal(cart.lines, region.tax);",
			"Only `pay.ts` and `receipt.ts` call it, and both expect an amount in euros.", time.Millisecond)),
		a.calls(replacing("src/cart/total.ts", 12,
			"  let sum = 0;\n  for (const line of lines) {\n    sum += Number((line.price * line.quantity * (1 + tax)).toFixed(2));\n  }\n  return sum;",
			"  let cents = 0;\n  for (const line of lines) {\n    cents += Math.round(line.price * 100) * line.quantity;\n  }\n  return Math.round(cents * (1 + tax)) / 100;")),
		a.uses("Bash", object{"command": "npm test -- cart"}, " ✓ src/cart/total.test.ts (14 tests) 9ms\n ✓ src/cart/coupon.test.ts (6 tests) 4ms\n\n Tests  20 passed (20)"),
		a.says("Fixed. Tax was rounded **on every line**, so the errors added up. It is now rounded once, on the total."),
	)
}

func (a *agent) writeUp() {
	a.stream(chunks(`## Round the tax once, on the total

`+"`cartTotal`"+` rounded each line after tax, so a cart could be off by **a cent or more**. It now adds whole cents and rounds at the end.

| Cart, at 19% tax | Before | After |
|---|---|---|
| 2 items at €1.50 | €3.58 | €3.57 |
| 3 items at €4.99 | €17.82 | €17.81 |

`+"```ts\nreturn Math.round(cents * (1 + tax)) / 100;\n```"+`

1. All 20 cart tests pass.
2. Neither caller had to change.

> 212 past orders were overcharged. Their refunds are *not* part of this change.`), streamGap)
}

// triage has a tool result of each kind: Markdown in an envelope, JSON, plain text, a file, a picture, an error and a command's output.
func (a *agent) triage() {
	a.quota("0.42 five_hour 9000")
	a.quota("0.71 seven_day 250000")
	a.act(
		func() { a.todo("Read the runbook, Find what the failures share, Propose a fix") },
		a.uses("mcp__docs__search", object{"query": "payment failures"},
			`{"content":[{"type":"text","text":"# When payments fail\n\n- Check the **provider's status** first\n- Then compare `+"`timeoutMs`"+` with its latency"}]}`),
		a.uses("mcp__docs__fetch_page", object{"path": "/status/payments"},
			`{"provider":"paywell","status":"degraded","latencyMs":{"p50":840,"p99":4200},"regions":["eu-west","eu-north"],"failed":37,"since":"07:52"}`),
		a.uses("mcp__docs__fetch_page", object{"path": "/on-call"}, `{"result":"Mara is on call for payments until 18:00."}`),
		a.uses("Read", object{"file_path": "config/payments.json"}, "{\n  \"timeoutMs\": 3000,\n  \"retries\": 0\n}\n"),
		func() { a.readPicture("") },
		a.uses("mcp__tracker__list_issues", object{"label": "payments"}, `{"error":{"code":-32000,"message":"The tracker server is not connected"}}`),
		a.uses("Bash", object{"command": "grep -c ETIMEDOUT logs/pay-*.log"}, "logs/pay-06.log:0\nlogs/pay-07.log:9\nlogs/pay-08.log:28"),
		a.says("All 37 failures are timeouts. The provider has been slow since 07:52, and we give up after **3 seconds** with no retry. "+
			"I suggest raising `timeoutMs` to 8000.\n\nI could not look for an open issue, because the `tracker` server is down. Reconnect it and I can."),
	)
}

func (a *agent) migrate() {
	apply, outcome := shell("npm run migrate -- --env staging", "Apply the migration to staging"), "I left staging alone. The migration is ready when you are."
	apply.run = func(toolCall) (string, any) {
		outcome = "The index is on staging. Looking up a customer's orders now takes 3 ms."
		return "Applied 0042_orders_customer_id.sql in 1.8s", nil
	}
	a.act(
		a.uses("Write", object{
			"file_path": "migrations/0042_orders_customer_id.sql", "content": "CREATE INDEX CONCURRENTLY orders_customer_id\n  ON orders (customer_id);\n",
		}, "File created successfully."),
		a.says("The index is built concurrently, so the table stays writable. Next I'll apply it."),
		a.calls(apply),
		func() { a.say(outcome) },
	)
}

func (a *agent) designCache() {
	a.say("Search runs on three servers, so where the cache lives matters.")
	answer := a.choose("Cache", "Where should the cache live?",
		object{"label": "Redis", "description": "Shared by all servers, but one more thing to run", "preview": "web-1 ─┐\nweb-2 ─┼─ redis\nweb-3 ─┘"},
		object{"label": "In memory", "description": "Simplest, but each server warms up by itself", "preview": "web-1 [cache]\nweb-2 [cache]\nweb-3 [cache]"})
	a.act(a.says("Noted: " + cmp.Or(answer, "no choice yet, so I'll wait") + "."))
}

// upgrade stays in one command for long enough to try a steer and the queue.
func (a *agent) upgrade() {
	tests := tool{name: "Bash", input: object{"command": "npm run test:browser"}, run: func(c toolCall) (string, any) {
		if left := a.sleepFor(time.Hour); left > 0 {
			return a.detach(c, left, "All 148 browser tests pass.")
		}
		return "148 passed", nil
	}}
	a.act(a.says("The router is on v7 and the app builds. The browser tests take a while."), a.calls(tests), func() {
		lines := []string{"The upgrade is done."}
		for _, steer := range a.turn.steers {
			lines = append(lines, "I read your message: “"+steer.text+"”")
		}
		a.say(strings.Join(lines, "\n\n"))
	})
}

func (a *agent) audit() {
	const name = "security-audit"
	w := &workflow{workers: 48, failing: 1, finished: 4, price: agentCost, stepTime: 40 * time.Second}
	if a.turn.prompt.text == PromptAudit {
		w.finished = 19
	}
	a.act(
		a.calls(a.launch(w, name, "Check each API route for missing permission checks", object{"name": name, "args": object{"path": "src/api"}})),
		a.says("The audit is running in the background, with one agent for each of the 48 routes. I'll report when it ends."),
	)
}

func (a *agent) noteRelease() {
	fixed := []string{"## 2.4", "", "- Search ignores accents."}
	a.act(
		a.calls(replacing("CHANGELOG.md", 3, strings.Join(fixed, "\n"),
			strings.Join(slices.Insert(fixed, 2, "- Checkout no longer overcharges by a cent."), "\n"))),
		a.says("It is in the notes for 2.4."),
	)
}

func (a *agent) translate() {
	a.act(
		a.uses("Read", object{"file_path": "locales/en/checkout.yml"}, "title: Checkout\npay: Pay now"),
		func() { a.retry(http.StatusServiceUnavailable, 2) },
		func() {
			a.failTurn(http.StatusServiceUnavailable, "API Error: 503 The model is overloaded. Try again in a moment.")
		},
	)
}

// tighten costs more than the budget that the tour gives it.
func (a *agent) tighten() {
	a.turn.price = 0.85
	for _, folder := range []string{"cart", "checkout", "search", "account", "admin", "reports"} {
		a.act(a.uses("Bash", object{"command": "npx tsc --strict -p src/" + folder}, "Found 0 errors."))
	}
	a.act(a.says("All six folders pass the strict checks."))
}

// describePictures meets the account's limit in the middle of its work.
func (a *agent) describePictures() {
	a.quota("0.58 seven_day 400000")
	a.act(
		a.uses("Bash", object{"command": "ls public/products | wc -l"}, "1240"),
		a.says("There are 1,240 pictures. I'll begin with the best sellers."),
		func() { a.usageLimit("five_hour 5400 once") },
	)
}
