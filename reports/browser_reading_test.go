package reports

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// onScreen is an expression for the text of the matches that are wholly in the viewport.
func onScreen(selector string) string {
	return fmt.Sprintf(`all(%q).filter((e) => { const r = e.getBoundingClientRect();
		return r.top >= 0 && r.left >= 0 && r.bottom <= innerHeight && r.right <= innerWidth }).map((e) => e.textContent).join("|")`, selector)
}

func (b tab) click(selector string) {
	b.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

func (b tab) onLaptopAndPhone(look func()) {
	for _, size := range [][2]int64{{1280, 720}, {390, 844}} {
		b.do(chromedp.EmulateViewport(size[0], size[1]))
		look()
	}
}

func TestBrowserLeadsToTheCause(t *testing.T) {
	browser := startBrowser(t)

	t.Run("the first screen groups failures, and says whose they are", func(t *testing.T) {
		b := open(browser, t, rendered(t, denied()))
		b.onLaptopAndPhone(func() {
			contains(t, b.eval(onScreen(".leads li")), "driver 12 checks: Permission denied|Kubernetes core-example-0: Expected", "|and 2 more causes")
		})
		b.click(".leads a")
		b.await(`all(":target h3, :target a").length`, "13")
	})
	t.Run("what was not tested follows the verdicts, with reasons", func(t *testing.T) {
		r := generated(1)
		r.Checks[0].Status, r.Checks[0].Reason = Skipped, "--skip left it out"
		r.Capabilities = append(r.Capabilities, Capability{"clone", true, Untested})
		b := open(browser, t, rendered(t, r))
		b.eval(`all("#verdicts")[0].scrollIntoView()`)
		contains(t, b.eval(onScreen(".verdicts li, .untested .groups > div")), "kubernetes", "1 unsupported no node has huge pages",
			"1 skipped --skip left it out", "clone Declared, but every check", "ReadWriteMany Not declared")
	})
	t.Run("a trend opens with its changes, and its points show their values", func(t *testing.T) {
		runs := slowedNights(t)
		b := open(browser, t, rendered(t, runs...))
		b.onLaptopAndPhone(func() {
			contains(t, b.eval(onScreen(".hull .leads li")), "2026-01-13 03:00 UTC: Claim to Bound (Immediate) went", "|failed 2026-01-05")
		})
		b.click(".leads a")
		const readout = `all(":target output")[0]?.value`
		night := func(i int) string { return date(runs[i].Started) + ": " + find(t, runs[i], idleBound).typical() }
		b.await(readout, night(12))
		b.eval(`all(":target svg")[0].focus()`)
		b.do(chromedp.KeyEvent(kb.ArrowLeft))
		b.expect(readout, night(11))
		b.click(":target .readings circle:nth-child(3)")
		b.expect(readout, night(2))
		b.expect(`all(":target svg text").filter((e) => e.textContent.startsWith("2026")).map((label) => {
			const middle = (e) => e.getBoundingClientRect().x + e.getBoundingClientRect().width / 2;
			const away = (point) => Math.abs(middle(point) - middle(label));
			return all(":target .readings circle").sort((a, b) => away(a) - away(b))[0].textContent.startsWith(label.textContent);
		})`, "true,true,true,true")
	})
	t.Run("each headline leads to its own chart", func(t *testing.T) {
		b := open(browser, t, rendered(t, generated(1)))
		for i, title := range []string{
			"From a new claim to Bound", "Pods stuck in another zone than their volume", "From the write to OOMKilled",
			"From the write to eviction, with a stats period of 1m0s", "Wipe speed: 1Gi Thick volume",
		} {
			b.click(fmt.Sprintf(".headlines .card:nth-child(%d) a", i+1))
			b.await(onScreen("figure:target h4"), title)
			contains(t, b.eval(`all(":target")[0].textContent`), b.eval(fmt.Sprintf(`all(".value")[%d].textContent`, i)))
		}
	})
	t.Run("a comparison names its regression first", func(t *testing.T) {
		after := generated(1)
		multiply(find(t, after, idleBound), 2)
		var page strings.Builder
		must(t, Compare(generated(1), after).HTML(&page))
		b := open(browser, t, page.String())
		b.onLaptopAndPhone(func() {
			contains(t, b.eval(onScreen("header li, td")), "worse Claim to Bound (Immediate) went from", "(+100%)|REGRESSED")
		})
	})
}

func TestBrowserFindsAndSharesACheck(t *testing.T) {
	r := failing()
	r.Checks[1].Evidence[0].Text += strings.Repeat("\n"+strings.Repeat("x", 4000), 3) + "\ncould not cut Snapshot 7 (a+b)\nthe end"
	browser, report := startBrowser(t), rendered(t, r)
	const state = `[location.hash, all("input")[0].value, all("output")[0].value, document.querySelectorAll(".check:not([hidden])").length,
		...all(".check[open]").map((e) => e.id)].join("|")`

	t.Run("the address names the open check, and Back undoes each step", func(t *testing.T) {
		b := open(browser, t, report)
		b.click(".failures a")
		b.search("example-10")
		steps := []string{"#checks|example-10|11 of 190 checks|11"}
		b.expect(state, steps[0])
		b.click("#check-core-example-10 > summary")
		steps = append(steps, "#check-core-example-10|example-10|11 of 190 checks|11|check-core-example-10")
		b.expect(state, steps[1])
		b.click(".failures a")
		b.expect(state, "#check-core-example-1||190 of 190 checks|190|check-core-example-1|check-core-example-10")
		for i := range steps {
			b.eval("history.back()")
			b.await(state, steps[len(steps)-1-i])
		}
		b.eval("history.forward()")
		b.await(state, steps[1])
		b.click("#check-core-example-10 > summary")
		b.expect(state, steps[0])
	})
	t.Run("a check's link opens it in a new page", func(t *testing.T) {
		b := open(browser, t, report)
		link := b.eval(`document.querySelector("#check-lvm-example-8 .actions a").href`)
		b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(link))
		b.await(onScreen(".check[open] > summary code"), "lvm-example-8")
	})
	t.Run("the address and Back also work in a file", func(t *testing.T) {
		b, dir := open(browser, t, ""), t.TempDir()
		must(t, Render(dir, []*Results{r}))
		b.do(chromedp.Navigate("file://" + filepath.Join(dir, HTMLFile)))
		b.click(".failures a")
		b.expect(state, "#check-core-example-1||190 of 190 checks|190|check-core-example-1")
		b.eval("history.back()")
		b.await(state, "||190 of 190 checks|190")
	})
	// The clipboard outlives a page, so each case copies a command of its own.
	for name, id := range map[string]string{"a secure page": "core-example-1", "plain HTTP": "expansion-example-4"} {
		t.Run("the keyboard copies the command on "+name, func(t *testing.T) {
			b := open(browser, t, report)
			if name == "plain HTTP" {
				b.expect("(delete Navigator.prototype.clipboard, navigator.clipboard)", "undefined")
			}
			b.click(`.failures a[href="#check-` + id + `"]`)
			b.do(chromedp.KeyEvent(kb.Tab + kb.Enter))
			b.await(`document.activeElement.textContent`, "Copied")
			b.search("")
			_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Commands: []string{"paste"}})
			must(t, err)
			b.await(`all("input")[0].value`, r.rerun(id))
		})
	}
	t.Run("a search shows its match in a log, which is wrapped", func(t *testing.T) {
		b := open(browser, t, report)
		b.search("(a+b) core-example")
		b.expect(`all(".match").map((e) => e.textContent) + all("mark")[0].textContent`, "Driver log: …could not cut Snapshot 7 (a+b)…(a+b)")
		b.click("#check-core-example-1 > summary")
		b.expect(`[...CSS.highlights.get("match")].filter((range) => {
			const log = all("pre")[0].getBoundingClientRect(), match = range.getBoundingClientRect();
			return match.top >= log.top && match.bottom <= log.bottom;
		})`, "(a+b)")
		b.onLaptopAndPhone(func() { b.expect(`all("pre").map((e) => e.scrollWidth <= e.clientWidth)`, "true") })
	})
}
