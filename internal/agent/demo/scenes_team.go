package demo

import "strings"

// PromptGiftCards has a lead share a task out to three helpers, in a repository with the files of [Shop]. Two of them change the same line.
const PromptGiftCards = "Add gift cards to the shop. Share the work out, each helper in a worktree of its own."

const (
	taskRedeem = "Let a gift card pay for part of an order. Add a test."
	taskShow   = "Show the gift card's balance at checkout."
	taskHelp   = "Write the help page for gift cards."

	checkoutFile = "src/checkout/pay.ts"
	amountLine   = "  const amount = cartTotal(cart.lines, region.tax);"
)

// Shop holds the files that the helpers of [PromptGiftCards] begin with, by path.
func Shop() map[string]string {
	return map[string]string{
		"README.md": "# The shop\n",
		checkoutFile: `import { cartTotal } from "../cart/total";
import { charge } from "./provider";

export async function pay(cart: Cart, region: Region) {
` + amountLine + `
  const receipt = await charge(cart.customer, amount);
  return { ...receipt, lines: cart.lines };
}
`,
	}
}

func (a *agent) shareOut() {
	spawn := func(name, task string) func() {
		return func() { a.callTeamTool("spawn_chat", object{"name": name, "prompt": task, "worktree": true}) }
	}
	a.act(
		a.says("This falls into three parts, which can go on side by side."),
		spawn("redeem", taskRedeem), spawn("balance", taskShow), spawn("help-page", taskHelp),
		func() { a.callTeamTool("wait_for", object{}) },
		a.says("All three are done, each on its own branch. `redeem` and `balance` both changed how `pay.ts` works out the amount, "+
			"so land one and let the other mend the conflict."),
	)
}

func (a *agent) redeem() {
	a.act(
		a.saves("src/gift/redeem.ts", `export function redeem(card: GiftCard | undefined, amount: number): number {
  const used = Math.min(card?.balance ?? 0, amount);
  return amount - used;
}
`),
		a.saves("src/gift/redeem.test.ts", `test("a card pays no more than the order costs", () => {
  expect(redeem({ balance: 50 }, 20)).toBe(0);
});
`),
		a.rewrites("  const amount = redeem(cart.giftCard, cartTotal(cart.lines, region.tax));"),
		a.says("A gift card now pays first, and the provider is charged the rest. The new test passes."),
	)
}

func (a *agent) showBalance() {
	a.act(
		a.rewrites("  const { amount, balance } = withBalance(cart, cartTotal(cart.lines, region.tax));"),
		a.says("Checkout shows what is left on the card."),
	)
}

func (a *agent) writeHelp() {
	a.act(
		a.saves("help/gift cards.md", "# Gift cards\n\nEnter the card's code at checkout. What is left stays on the card for three years.\n"),
		a.says("The page is `help/gift cards.md`."),
	)
}

func (a *agent) saves(path, content string) func() { return func() { a.saveFile(path, content) } }

// rewrites replaces the line that works out the amount.
func (a *agent) rewrites(line string) func() {
	return a.saves(checkoutFile, strings.Replace(Shop()[checkoutFile], amountLine, line, 1))
}
