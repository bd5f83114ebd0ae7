package main

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/pflag"
)

// version is set by the linker in a release.
var version string

func versionCommand() command {
	return command{
		name:    "version",
		summary: "Print the version",
		example: "gsd-state version",
		define: func(*pflag.FlagSet) action {
			return func([]string) error {
				_, err := fmt.Println(programName, currentVersion())
				return err
			}
		},
	}
}

func currentVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok {
		return info.Main.Version
	}
	return version
}
