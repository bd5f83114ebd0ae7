// Package cli has what the command lines of gsd-state and gsd-state-mcp share.
package cli

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/pflag"
)

// version is set by the linker in a release.
var version string

// Version returns the version that a release build set, or else the module version from the Go build info.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

// ChangeDir makes the directory that was given with -C the working directory.
func ChangeDir(dir string) error {
	if err := os.Chdir(dir); err != nil {
		return fmt.Errorf("cannot change to %q: %w; check the directory after -C", dir, errors.Unwrap(err))
	}
	return nil
}

// EnvFlag defines a flag whose default is an environment variable. The help names the variable,
// and does not show its value.
func EnvFlag(flags *pflag.FlagSet, name, variable, usage string) *string {
	value := flags.String(name, "", usage+" (default $"+variable+")")
	*value = os.Getenv(variable)
	return value
}
