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
			group("everyday commands", statusCommand(), resumeCommand(), runCommand(), reportCommand(), showCommand(), answerCommand(), stopCommand()),
			group("setup commands", initCommand(), setupCommand(), doctorCommand(), installCommand(), uninstallCommand()),
			group("recording commands", commitCommand(), recordCommand(), askCommand(), historyCommand(), tagCommand()),
			group("check and merge commands", validateCommand(), syncCommand(), repairCommand(), catchUpCommand(), compareCommand()),
			group("parallel work commands", workCommand(), memoryCommand(), waveCommand(), sectionCommand()),
			group("other commands", completionCommand(), completeCommand(), versionCommand(), hookCommand(), mergeDriverCommand()),
		),
	}
}

func group(heading string, commands ...command) []command {
	commands[0].heading = heading
	return commands
}
