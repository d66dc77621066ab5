// Package dashboard uses the dashboard in headless Chromium, before a real master and minions.
// With -screenshots DIR, it keeps a picture of each page.
package dashboard

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/brine-cm/brine/test/sandbox"
)

var screenshots = flag.String("screenshots", "", "keep a picture of each page in this `folder`")

func TestMain(m *testing.M) { sandbox.Main(m) }

type browser struct {
	t   *testing.T
	ctx context.Context
}

func openBrowser(t *testing.T) browser {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath("chromium"), chromedp.NoSandbox, chromedp.StartTimeout(time.Minute),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	b := browser{t, ctx}
	b.do(chromedp.EmulateViewport(1280, 720))
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, steps...))
}

func (b browser) click(selector chromedp.CSS) {
	b.t.Helper()
	b.do(chromedp.Click(selector + ":not(:disabled)"))
}

// sees waits until the first element that a selector picks holds each text.
func (b browser) sees(selector string, texts ...string) {
	b.t.Helper()
	var shown string
	for range 400 {
		shown, _ = chromedp.Run(b.ctx, chromedp.Evaluate[string](fmt.Sprintf("document.querySelector(%q)?.innerText ?? ''", selector)))
		if !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(shown, text) }) {
			return
		}
		time.Sleep(100 * time.Millisecond)
	}
	page, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText"))
	b.t.Fatalf("%s lacks some of %q. The page says:\n%s", selector, texts, page)
}

func (b browser) holds(expression string) {
	b.t.Helper()
	if isTrue, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](expression)); !isTrue {
		b.t.Errorf("it is not so that %s: %v", expression, err)
	}
}

func (b browser) shoot(name string) {
	b.t.Helper()
	for _, theme := range []string{"dark", "light"} {
		if *screenshots != "" {
			b.holds(fmt.Sprintf("Boolean(document.documentElement.dataset.theme = %q)", theme))
			picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
			must(b.t, err)
			must(b.t, os.WriteFile(filepath.Join(*screenshots, name+"-"+theme+".png"), picture, 0o644))
		}
	}
}

func (b browser) logIn(address string) {
	b.t.Helper()
	b.do(chromedp.Navigate(address), chromedp.SendKeys(chromedp.CSS("[name=username]"), "ops"))
	b.shoot("login")
	b.do(chromedp.SendKeys(chromedp.CSS("[name=password]"), "correct-horse\r"))
}

func TestAJobOfTenThousandMinions(t *testing.T) {
	sandbox.Need(t, "chromium")
	fleet, b := startFleet(t), openBrowser(t)
	b.logIn(fleet.url + "/ui/#/job?jid=" + string(fleet.recordJob(10_000)))
	b.sees("h1 + [role=status]", "100 failed", "9,900 changed")
	b.sees(".finding", "100 minions", "disk is full on <id>")
	b.sees("main", "9,900 minions", "9,500 more minions")
	b.shoot("large")
}

func TestFromLoginToTheCauseOfAFailure(t *testing.T) {
	sandbox.Need(t, "chromium")
	fleet, b := startFleet(t, minions...), openBrowser(t)

	b.logIn(fleet.url + "/ui/#/keys")

	b.sees("main", "Pending", "db1", "web1", "web2", fleet.fingerprint("web1"))
	b.shoot("keys")
	for _, id := range minions {
		b.click(chromedp.CSS(fmt.Sprintf("[aria-label='accept %s']", id)))
		b.sees("[role=status]", "Accepted "+id)
		b.do(chromedp.WaitNotPresent(chromedp.CSS(fmt.Sprintf("[aria-label='accept %s']", id))))
	}
	fleet.awaitMinions()

	b.do(chromedp.KeyEvent("gr"), chromedp.SendKeys(chromedp.CSS("[name=tgt]"), "*\r"))
	b.sees("main", "3 minions")
	b.holds("document.getElementById('apply').disabled")
	b.click("#dry-run")
	b.sees("main", "3 would change", "+workers 8;")
	b.sees("#apply:enabled", "Apply")
	b.shoot("run")
	if text := fleet.read("web1/nginx.conf"); strings.Contains(text, "8") {
		t.Errorf("the dry run wrote %q", text)
	}
	fleet.write("db1/hold-config", "held")
	fleet.write("db1/hold-migrate", "held")
	t.Cleanup(func() { fleet.release("db1/hold-config", "db1/hold-migrate") })
	b.click("#apply")

	b.sees("h1 + [role=status]", "1 failed", "1 running", "1 changed")
	fleet.release("db1/hold-config")
	b.sees("main", "1/3 migrate")
	b.shoot("running")
	fleet.release("db1/hold-migrate")
	b.sees("h1 + [role=status]", "1 failed", "2 changed")
	b.sees(".finding", "failed", "migrate", "web2", "disk is full")
	b.sees(".finding.blocked", "app", "web2")
	b.sees(".finding.changed", "-workers 2;")
	b.sees("main", "Slowest states", "Requisites on web2", "cmd.run · failed")
	b.shoot("job")

	fleet.write("db1/nginx.conf", "edited by hand\n")
	fleet.run("salt", "db1", "state.apply", "test=True")
	b.do(chromedp.KeyEvent("gf"))
	b.sees(".tiles", "3\nConnected", "1\nFailing", "1\nDrifting", "0\nNot seen")
	b.shoot("fleet")
	b.do(chromedp.KeyEvent("/\bweb* and G@role:app\r")) // chromedp types a key even if the page has taken it
	b.sees(".tiles", "2\nMinions")
	b.do(chromedp.KeyEvent("j\r"))

	b.sees("h1", "web2", "failing")
	b.sees("main", markup, "disk is full", "state.apply")
	b.holds("document.querySelector('main img, main script') === null && window.ran === undefined")
	b.holds("(() => { try { document.body.innerHTML = '<b></b>'; return false } catch { return true } })()")
	b.click("#theme")
	b.shoot("minion")

	b.do(chromedp.KeyEvent("gj"))
	b.sees("main", "Began", "1 failed", "ops")
	b.shoot("jobs")

	b.do(chromedp.KeyEvent("ge"))
	b.sees("h1", "Events")
	fleet.run("salt", "web1", "cmd.run", "sleep 1")
	b.sees("main", "/ret/web1", "cmd.run")
	b.click("summary")
	b.shoot("events")

	b.click("#logout")
	b.sees("h1", "Log in")
}
