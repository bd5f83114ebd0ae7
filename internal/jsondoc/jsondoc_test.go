package jsondoc

import (
	"bytes"
	"encoding/json"
	"testing"
)

func TestEditsFollowTheLayout(t *testing.T) {
	for src, want := range map[string]string{
		`{"a":"\u00e9","l":[1]}`:                        `{"a":"\u00e9","l":[1, 2], "n": {"k": ["<x>"]}}`,
		"{\r\n\t\"a\": 1,\r\n\r\n\t\"l\": [ ]\r\n}\r\n": "{\r\n\t\"a\": \"é\",\r\n\r\n\t\"l\": [\r\n\t\t2\r\n\t],\r\n\r\n\t\"n\": {\r\n\t\t\"k\": [\r\n\t\t\t\"<x>\"\r\n\t\t]\r\n\t}\r\n}\r\n",
	} {
		d, err := Parse([]byte(src))
		if err != nil {
			t.Fatal(err)
		}
		d.Root.Set("a", "é")
		d.Root.Get("l").Append(2)
		d.Root.Ensure("n", map[string][]string{"k": {"<x>"}})
		if got := string(d.Bytes()); got != want {
			t.Errorf("%q becomes %q, want %q", src, got, want)
		}
	}
}

func TestRemove(t *testing.T) {
	for src, want := range map[string]string{
		`{ "x": 1, "a": 2 }`:            `{ "a": 2 }`,
		`{"a": 1,  "x": [2], "b": 3}`:   `{"a": 1, "b": 3}`,
		"{\n\t\"a\": 1,\n\t\"x\": 2\n}": "{\n\t\"a\": 1\n}",
		"{\n\t\"x\": 1\n}\n":            "{}\n",
		`{"x": 1, "x": 2}`:              `{"x": 1}`,
	} {
		d, err := Parse([]byte(src))
		if err != nil {
			t.Fatal(err)
		}
		d.Root.Get("x").Remove()
		if got := string(d.Bytes()); got != want {
			t.Errorf("%q becomes %q, want %q", src, got, want)
		}
	}
}

func TestSalvage(t *testing.T) {
	for src, want := range map[string]string{
		`{"a": 1, "b": {"c": {"d": 1}, "e": {"f": 1, "g`: `{"a":1,"b":{"c":{"d":1}}}`,
		`{"a": "}", "b": [1, 2`:                          `{"a":"}","b":[1]}`,
		`{"a": 1} trailing`:                              `{"a":1}`,
		`{"a`:                                            ``,
	} {
		var got bytes.Buffer
		if d := Salvage([]byte(src)); d != nil {
			_ = json.Compact(&got, d.Bytes())
		}
		if got.String() != want {
			t.Errorf("%s is salvaged as %s, want %s", src, &got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("\uFEFF { \"a\\\"\" : [1 , -2e3,{}, null] ,\n\"b\":{ } }\n"))
	var visit func(v *Value)
	visit = func(v *Value) {
		for _, m := range v.Members() {
			visit(m)
		}
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		d, err := Parse(content)
		if err != nil {
			Salvage(content)
			Fragments(content, 4)
			return
		}
		if visit(d.Root); !bytes.Equal(d.Bytes(), content) {
			t.Fatalf("reading changed the bytes to %q", d.Bytes())
		}
		if d.Root.IsObject() {
			d.Root.Set("a", []string{"x"})
			if edited, err := Parse(d.Bytes()); err != nil || edited.Root.Get("a").Texts()[0] != "x" {
				t.Fatalf("the edit gave %q, %v", d.Bytes(), err)
			}
		}
	})
}
