package evidence

import (
	"path"
	"slices"
	"strings"
)

// otherCode are the extensions of code whose tests we do not know.
const otherCode = ".c .cc .cpp .cxx .h .hpp .m .scala .ex .erl .hs .ml .lua .zig .clj .vue .svelte"

// IsSource reports whether a file is the project's own code, and none of its tests.
func IsSource(file string) bool {
	file = strings.ToLower(file)
	if slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(folder string) bool { return matchesAny(foreignFolders+" test tests", folder) }) {
		return false
	}
	d := dialects()[path.Ext(file)]
	if d == nil {
		return matchesAny(otherCode, path.Ext(file))
	}
	return d.names == "*" || dialectOf(file) == nil
}
