package gitstate

import (
	"bytes"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"pgregory.net/rapid"

	"github.com/gsd-state/gsd-state/internal/testenv"
	"github.com/gsd-state/gsd-state/markdown"
)

func TestTextStaysTextOnAForge(t *testing.T) {
	forge := goldmark.New(goldmark.WithExtensions(extension.GFM))
	code, linked := regexp.MustCompile(`<code>.*?</code>`), regexp.MustCompile(`<|@\w|#\d|GH-\d`)
	pieces := rapid.SampledFrom([]string{"@ann", "@org/team", "#12", "GH-7", "https://a.example/x_y", "www.a.example", "`", `\`, "*", "_", "![a](b)", "<b>", "&amp;", " ", "\n", "word"})
	testenv.Property(t, func(t *rapid.T) {
		text := "A " + strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), "")
		var page bytes.Buffer
		if err := forge.Convert([]byte(asText(text)), &page); err != nil {
			t.Fatal(err)
		}
		paragraph := strings.TrimSuffix(strings.TrimPrefix(page.String(), "<p>"), "</p>\n")
		shown := html.UnescapeString(strings.NewReplacer("<code>", "", "</code>", "").Replace(paragraph))
		if shown != markdown.OneLine(text) || linked.MatchString(code.ReplaceAllString(paragraph, " ")) {
			t.Fatalf("%q comes out as %q", text, paragraph)
		}
	})
}
