package gsd

import (
	"slices"
	"testing"
)

func TestAutomatedCommands(t *testing.T) {
	plan := "Each task has an `<automated>` check.\r\n" +
		"<verify><automated>go vet &amp;&amp; go test</automated></verify>\r\n" +
		"<AUTOMATED timeout=\"5\">\r\n  cd web\r\n  npm test\r\n</AUTOMATED>\r\n" +
		"<automated>MISSING — Wave 0 must create it</automated><automated> </automated></automated>\n" +
		"<automated>`make a`</automated><automated>```sh\nmake b\n```</automated><automated><![CDATA[echo '&amp;']]></automated>" +
		"<automated>test `id -u` = `echo 0`</automated><automated>never closed"
	want := []string{"go vet && go test", "cd web\n  npm test", "make a", "make b", "echo '&amp;'", "test `id -u` = `echo 0`"}
	if got := automatedCommands(plan); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
