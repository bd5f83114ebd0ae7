//go:build interop

package main

import (
	"encoding/json"
	"fmt"
	"html"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

const markupTitle = `<img src=x onerror="document.title=1"></title><script>document.title=2</script> &amp; 'more'`

// inspector frames the report at a width, and writes down what the browser made of it.
const inspector = `<pre></pre><iframe src="report.html" style="border:0;width:%dpx;height:800px"></iframe><script>
onload = () => {
  const view = frames[0], page = view.document, all = selector => [...page.querySelectorAll(selector)];
  const folded = all('#plans li').filter(row => !row.checkVisibility()).length;
  all('summary').forEach(summary => summary.click());
  const luminance = colour => colour.match(/[\d.]+/g).slice(0, 3)
    .map(c => c / 255).map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)
    .reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0);
  const paper = luminance(view.getComputedStyle(page.body).backgroundColor);
  const contrasts = all('h1, h2, dt, time, em, summary, .legend, .ticks span')
    .map(text => luminance(view.getComputedStyle(text).color)).map(ink => (Math.max(ink, paper) + 0.05) / (Math.min(ink, paper) + 0.05));
  const plot = page.querySelector('.plot').getBoundingClientRect(), line = page.querySelector('path.completed').getBoundingClientRect();
  document.querySelector('pre').textContent = JSON.stringify({
    folded, paper, contrast: Math.min(...contrasts), text: page.body.innerText,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    foreign: all('script, img, iframe, a, [src], [onerror]').length + view.performance.getEntriesByType('resource').length,
    plans: all('#plans li').filter(row => row.checkVisibility()).length, failureMarks: all('.lane i.failure').length,
    lineWidth: line.width / plot.width, lineHeight: line.height / plot.height,
  });
};
</script>`

func TestReportInABrowser(t *testing.T) {
	story, plans := testenv.NewStory(), testenv.Files{}
	path := func(n int, kind string) string { return planPath(fmt.Sprintf("%02d-%02d", n/5+1, n%5+1), kind) }
	for n := range 20 {
		plans[path(n, "PLAN")] = "<objective>" + strings.Repeat("Unbroken", n) + "</objective>"
	}
	plans[path(19, "PLAN")] = "<objective>" + markupTitle + "</objective>"
	story.Commit(0, "Plan", plans)
	for n := range 19 {
		story.Commit(time.Duration(5+n+n/18*2000)*time.Minute, "Finish", testenv.Files{path(n, "SUMMARY"): "Done.\n", "work": fmt.Sprint(min(n, 17))})
	}
	for range 2 {
		story.Commit(9*time.Minute, "Try\n\nGSD-Outcome: FAILURE\nGSD-Task: 04-05: "+markupTitle, nil)
	}
	repo := testenv.NewRepo(t).Import(story)
	repo.Run("gsd-state", "report", "--html", "report.html")

	for _, view := range []struct {
		width int
		dark  bool
	}{{1200, false}, {1200, true}, {360, false}, {320, true}} {
		t.Run(fmt.Sprintf("%+v", view), func(t *testing.T) {
			repo.Write("inspector.html", fmt.Sprintf(inspector, view.width))
			scheme := map[bool]string{true: "0", false: "1"}[view.dark]
			dom := repo.Run("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
				"--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir="+t.TempDir(), "--allow-file-access-from-files",
				"--blink-settings=preferredColorScheme="+scheme, "--dump-dom", "file://"+filepath.Join(repo.Dir, "inspector.html"))
			_, notes, _ := strings.Cut(dom, "<pre>")
			notes, _, _ = strings.Cut(notes, "</pre>")
			var seen struct {
				Folded, Overflow, Foreign, Plans, FailureMarks int
				Paper, Contrast, LineWidth, LineHeight         float64
				Text                                           string
			}
			if err := json.Unmarshal([]byte(html.UnescapeString(notes)), &seen); err != nil {
				t.Fatalf("%v in %s", err, dom)
			}
			for claim, holds := range map[string]bool{
				"nothing sticks out sideways":       seen.Overflow == 0,
				"nothing is loaded or run":          seen.Foreign == 0,
				"markup in a title stays text":      strings.Contains(seen.Text, markupTitle),
				"the headline counts":               strings.Contains(seen.Text, "19 plans completed, 2 attempts failed."),
				"what needs the reader comes first": strings.Contains(seen.Text, "failed.\n\nNeeds you: 1 stuck, 1 flagged.\n\nStuck"),
				"the colours follow the scheme":     (seen.Paper < 0.5) == view.dark,
				"the text has a contrast of 4.5":    seen.Contrast >= 4.5,
				"a click unfolds the older plans":   seen.Folded == 6 && seen.Plans == 18,
				"the burn-up climbs to 19 of 20":    seen.LineWidth > 0.99 && seen.LineHeight > 0.94 && seen.LineHeight < 0.97,
				"each failure is marked on an axis": seen.FailureMarks == 2,
			} {
				if !holds {
					t.Errorf("it is not so that %s", claim)
				}
			}
			if t.Failed() {
				t.Logf("%+v", seen)
			}
		})
	}
}
