package reports

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// tab is a page in headless Chromium.
type tab struct {
	*testing.T
	ctx context.Context
	// requests counts what the page's server was asked for.
	requests *atomic.Int32
}

func startBrowser(t *testing.T) context.Context {
	if testing.Short() {
		t.Skip("needs Chromium")
	}
	names := []string{"chromium", "chromium-browser", "google-chrome"}
	i := slices.IndexFunc(names, func(name string) bool {
		_, err := exec.LookPath(name)
		return err == nil
	})
	if i < 0 {
		t.Fatalf("none of %v is on PATH: install Chromium, or use -short", names)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(names[i]), chromedp.DisableGPU, chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	must(t, chromedp.Do(ctx))
	return ctx
}

func open(browser context.Context, t *testing.T, page string) tab {
	b := tab{t, browser, new(atomic.Int32)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		b.requests.Add(1)
		_, _ = w.Write([]byte(page))
	}))
	t.Cleanup(server.Close)
	b.media("", "light")
	b.do(chromedp.EmulateViewport(1280, 720), chromedp.Navigate(server.URL))
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	must(b, chromedp.Do(b.ctx, steps...))
}

func (b tab) media(media, scheme string) {
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Media: media, Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	must(b, err)
}

// search presses "/" as a keyboard does. KeyEvent would type it even after the page had cancelled the key.
func (b tab) search(words string) {
	_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: "/", Text: "/"})
	must(b, err)
	b.do(chromedp.KeyEvent(words))
}

// eval gives an expression's value as text. In it, all(selector) lists the visible matches.
func (b tab) eval(expression string) string {
	b.Helper()
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](
		`{ const all = (s) => [...document.querySelectorAll(s)].filter((e) => e.checkVisibility()); String(`+expression+`) }`))
	must(b, err)
	return got
}

func (b tab) expect(expression, want string) {
	b.Helper()
	if got := b.eval(expression); got != want {
		b.Errorf("%s is %q, want %q", expression, got, want)
	}
}

// await is expect for what the browser does in its own time.
func (b tab) await(expression, want string) {
	b.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
		if b.eval(expression) == want {
			return
		}
	}
	b.Fatalf("%s is still %q, want %q", expression, b.eval(expression), want)
}

func rendered(t *testing.T, runs ...*Results) string {
	dir := t.TempDir()
	must(t, Render(dir, runs))
	return read(t, dir, HTMLFile)
}

func TestBrowser(t *testing.T) {
	browser, report := startBrowser(t), rendered(t, failing())
	var comparison strings.Builder
	must(t, Compare(generated(1), hostile()).HTML(&comparison))

	t.Run("the first screen has the answers, on a laptop and a phone", func(t *testing.T) {
		b := open(browser, t, report)
		for _, size := range [][2]int64{{1280, 720}, {390, 844}} {
			b.do(chromedp.EmulateViewport(size[0], size[1]))
			b.expect(`all("h1, .target, .value").filter((e) => e.getBoundingClientRect().bottom <= innerHeight).length`, "7")
		}
		b.expect(`all("h1")[0].innerText`, "Failed")
		b.expect(`all(".missing").length`, "0")
	})
	t.Run("every figure is drawn, described and explained", func(t *testing.T) {
		b := open(browser, t, report)
		b.expect(`all("figure").length`, "20")
		b.expect(`all("figure").filter((f) => !f.innerHTML.includes("n = ") && !f.innerHTML.includes("Trial 1 of") ||
			!f.querySelector("figcaption") || !f.querySelector("svg[aria-label] path, table")).map((f) => f.innerText)`, "")
	})
	t.Run("search and filters work by keyboard", func(t *testing.T) {
		b := open(browser, t, report)
		b.search("FINISHED wipe")
		b.expect(`all(".check").map((e) => e.id)`, "check-core-example-1")
		b.do(chromedp.KeyEvent("x"))
		b.expect(`all("output")[0].value`, "No check matches")
		b.do(chromedp.KeyEvent(strings.Repeat(kb.Backspace, 14)), chromedp.KeyEvent(kb.Tab+"f"))
		b.expect(`all("output")[0].value + ", " + all(".check").length`, "2 of 190 checks, 2")
		b.do(chromedp.KeyEvent(kb.Tab + "c" + kb.Tab + kb.Tab + kb.Tab + kb.Enter))
		contains(t, b.eval(`all(".check").map((e) => e.innerText)`),
			"no marker on the device", "a marker at offset 1048576", "Driver log", "--focus '^core-example-1$'")
	})
	t.Run("a link opens a check that a filter hid", func(t *testing.T) {
		b := open(browser, t, report)
		b.search("nothing-matches")
		b.do(chromedp.Click(chromedp.CSS(".causes a")))
		b.expect(`all(".check[open] dd")[0].innerText`, "no node has huge pages")
	})
	t.Run("charts follow the theme, and print is light and opened", func(t *testing.T) {
		b := open(browser, t, report)
		const ink = `getComputedStyle(all("figure text")[0]).fill + getComputedStyle(document.body).color`
		light := b.eval(ink)
		b.media("", "dark")
		b.expect(fmt.Sprintf("getComputedStyle(all('figure text')[0]).fill === %q", light[:strings.Index(light, ")")+1]), "false")
		b.media("print", "dark")
		b.expect(ink, light)
		b.expect(`(dispatchEvent(new Event("beforeprint")), [all(".check").length, all("pre").length, all("#filter").length])`, "190,1,0")
	})
	for name, page := range map[string]string{"report": rendered(t, generated(0), hostile()), "comparison": comparison.String()} {
		t.Run("hostile text stays text in the "+name, func(t *testing.T) {
			b := open(browser, t, page)
			text, err := json.Marshal(oneLine(attack))
			must(t, err)
			b.expect(`[window.hit, document.images.length, document.body.textContent.includes(`+string(text)+`)]`, ",0,true")
			b.do(chromedp.EmulateViewport(360, 740))
			b.expect(`(document.querySelectorAll("details").forEach((d) => d.open = true), document.documentElement.scrollWidth <= innerWidth)`, "true")
			refused, err := chromedp.Run(browser, chromedp.Evaluate[bool](`fetch("/more").then(() => false, () => true)`, chromedp.EvalAwaitPromise))
			must(t, err)
			if !refused || b.requests.Load() != 1 {
				t.Errorf("the page can make requests: refused %t, %d served", refused, b.requests.Load())
			}
		})
	}
}
