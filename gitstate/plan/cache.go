package plan

import (
	"fmt"
	"hash/crc32"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// cacheFormat is the cache's version. It seeds each entry's checksum, so raising it discards all old entries.
// Raise it whenever the fields or the meaning of a cached value change.
const cacheFormat = 9

// A Cache remembers what was parsed from files and directories, by their git object ids.
// So it is never stale, and losing it costs only time. The zero Cache is empty.
type Cache struct {
	values map[string]string
	used   map[string]bool
	added  []string
	loaded int
	// buffer is reused for each checksum, so that reading the cache makes little garbage.
	buffer []byte
}

// NewCache loads a cache from the content of its file, as Cache.Changes produced it. A damaged line is ignored,
// and so is a line from another version of the cache.
func NewCache(saved []byte) *Cache {
	text := string(saved)
	c := &Cache{values: make(map[string]string, strings.Count(text, "\n")), used: map[string]bool{}, loaded: len(saved)}
	for line := range strings.Lines(text) {
		if key, value, ok := strings.Cut(line, " "); ok {
			c.values[key] = value
		}
	}
	return c
}

// Changes returns the entries to append to the cache's file. If most of that file went unused, it
// returns all the entries in use and sets replace, so that the file shrinks.
func (c *Cache) Changes() (entries []byte, replace bool) {
	if len(c.added) == 0 {
		return nil, false
	}
	inUse := 0
	for key := range c.used {
		inUse += len(key) + len(c.values[key])
	}
	keys := c.added
	replace = c.loaded > 2*inUse+64<<10
	if replace {
		keys, c.loaded = slices.Sorted(maps.Keys(c.used)), 0
	}
	for _, key := range keys {
		entries = append(entries, key+" "+c.values[key]...)
	}
	c.added = nil
	return entries, replace
}

// Get copies the value cached under a key to into, which must point to a zero value of the stored type. It reports
// whether the key was found.
func (c *Cache) Get(key string, into any) bool {
	sum, text, found := strings.Cut(strings.TrimSuffix(c.values[key], "\n"), " ")
	if !found || key == "" || sum != c.checksum(key, text) {
		return false
	}
	c.used[key] = true
	decode(text, reflect.ValueOf(into).Elem())
	return true
}

// Put stores a value made of strings, ints, bools, slices and structs with exported fields. The key
// has no space, and includes the object id of the content. With an empty key nothing is stored.
func (c *Cache) Put(key string, value any) {
	if key == "" {
		return
	}
	if c.values == nil {
		c.values, c.used = map[string]string{}, map[string]bool{}
	}
	text := string(encode(nil, reflect.ValueOf(value)))
	c.values[key] = c.checksum(key, text) + " " + text + "\n"
	c.used[key] = true
	c.added = append(c.added, key)
}

// Memo returns the value that the cache has under a key, or else computes and stores it.
func Memo[T any](c *Cache, key string, compute func() (T, error)) (T, error) {
	var value T
	if c.Get(key, &value) {
		return value, nil
	}
	value, err := compute()
	if err == nil {
		c.Put(key, value)
	}
	return value, err
}

// encode appends each field of a value and a tab. A zero field is left empty, and a slice starts with
// its length. Unlike JSON, this keeps file names that are not UTF-8, and is quick enough to decode
// for every plan in each commit.
func encode(text []byte, v reflect.Value) []byte {
	switch {
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			text = encode(text, field)
		}
	case v.IsZero():
		text = append(text, '\t')
	case v.Kind() == reflect.Slice:
		text = fmt.Appendf(text, "%d\t", v.Len())
		for i := range v.Len() {
			text = encode(text, v.Index(i))
		}
	case v.Kind() == reflect.String:
		text = append(strconv.AppendQuote(text, v.String()), '\t')
	default:
		text = fmt.Appendf(text, "%v\t", v)
	}
	return text
}

// decode is the reverse of encode. The checksum has shown that encode wrote the text, so each field
// parses.
func decode(text string, v reflect.Value) (rest string) {
	if v.Kind() == reflect.Struct {
		for i := range v.NumField() { //nolint:modernize // Value.Fields also describes each field, which is slow
			text = decode(text, v.Field(i))
		}
		return text
	}
	if rest, isZero := strings.CutPrefix(text, "\t"); isZero {
		return rest
	}
	field, rest, _ := strings.Cut(text, "\t")
	switch v.Kind() {
	case reflect.Slice:
		length, _ := strconv.Atoi(field)
		v.Grow(length)
		v.SetLen(length)
		for i := range length {
			rest = decode(rest, v.Index(i))
		}
	case reflect.String:
		unquoted, _ := strconv.Unquote(field)
		v.SetString(unquoted)
	case reflect.Bool:
		v.SetBool(true)
	default:
		number, _ := strconv.ParseInt(field, 10, 64)
		v.SetInt(number)
	}
	return rest
}

func (c *Cache) checksum(key, value string) string {
	c.buffer = append(append(c.buffer[:0], key...), value...)
	return strconv.FormatUint(uint64(crc32.Update(cacheFormat, crc32.IEEETable, c.buffer)), 36)
}
