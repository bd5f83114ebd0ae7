package plan

import (
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// cacheFormat is part of every checksum. Raise it whenever the meaning of a cached value
// changes.
const cacheFormat = 7

// A Cache remembers what was parsed from files and directories, by their git object ids.
// So it is never stale, and losing it costs only time. The zero Cache is empty.
type Cache struct {
	values map[string]string
	used   map[string]bool
	added  []string
	loaded int
}

// NewCache returns a cache with the entries that Changes gave earlier. Lines
// that are damaged or of another format are passed over.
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

// Changes returns the new entries, to be appended to the saved ones. If most of the saved
// ones went unused, it returns all the used ones instead, and sets replace.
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

// Get returns the value under a key; see Memo.
func (c *Cache) Get(key string) (string, bool) {
	sum, value, ok := strings.Cut(strings.TrimSuffix(c.values[key], "\n"), " ")
	if !ok || key == "" || sum != checksum(key, value) {
		return "", false
	}
	c.used[key] = true
	return value, true
}

// Put keeps a value under a key; see Memo.
func (c *Cache) Put(key, value string) {
	if key == "" {
		return
	}
	if c.values == nil {
		c.values, c.used = map[string]string{}, map[string]bool{}
	}
	c.values[key], c.used[key] = checksum(key, value)+" "+value+"\n", true
	c.added = append(c.added, key)
}

// Memo returns the value under key, which names content by its object id, or
// computes it. The key holds no space and the value no line break. The empty
// key caches nothing.
func (c *Cache) Memo(key string, compute func() (string, error)) (string, error) {
	if value, ok := c.Get(key); ok {
		return value, nil
	}
	value, err := compute()
	if err == nil {
		c.Put(key, value)
	}
	return value, err
}

func checksum(key, value string) string {
	return strconv.FormatUint(uint64(crc32.Update(cacheFormat, crc32.IEEETable, []byte(key+value))), 36)
}
