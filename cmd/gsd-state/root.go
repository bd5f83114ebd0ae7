package main

import "slices"

// rootCommand lists the commands in the order of the help.
func rootCommand() command {
	return command{
		name:    programName,
		args:    "[-C DIR] COMMAND [ARGUMENTS]",
		summary: "Know from git what is done and what is next, and keep .planning/STATE.md true to that",
		details: "Exit status: 0 done, 1 refused or a check failed, 2 wrong usage, 3 timed out on the lock.",
		example: "gsd-state init\ngsd-state status\ngsd-state commit --help",
		sub: slices.Concat(
			group("every day", statusCommand(), resumeCommand(), runCommand(), reportCommand()),
			group("setting up", initCommand(), setupCommand(), doctorCommand(), installCommand(), uninstallCommand()),
			group("recording work", commitCommand(), recordCommand(), historyCommand(), tagCommand()),
			group("checks and pull requests", validateCommand(), syncCommand(), repairCommand(), catchUpCommand(), compareCommand()),
			group("parallel agents", workCommand(), memoryCommand(), waveCommand(), sectionCommand()),
			group("this program", completionCommand(), completeCommand(), versionCommand(), hookCommand(), mergeDriverCommand()),
		),
	}
}

func group(heading string, commands ...command) []command {
	commands[0].heading = heading
	return commands
}
