package main

import "slices"

// rootCommand lists the commands in the order of the help.
func rootCommand() command {
	return command{
		name:    programName,
		args:    "[-C DIR] COMMAND [ARGUMENTS]",
		summary: "Know from git what is done and what is next, and keep .planning/STATE.md true to that",
		details: "Each command has its own --help.\nExit status: 0 done, 1 refused or a check failed, 2 wrong usage, 3 timed out on the lock,\n4 a run was stopped.",
		example: "gsd-state status\ngsd-state init\ngsd-state run --agent claude --check 'make test'\ngsd-state report --since 12h",
		sub: slices.Concat(
			[]command{statusCommand(), initCommand(), runCommand(), reportCommand(), showCommand(), answerCommand(), stopCommand()},
			group("in an agent's session", resumeCommand(), commitCommand(), recordCommand(), askCommand()),
			group("agents side by side", workCommand(), memoryCommand(), waveCommand(), sectionCommand()),
			group("the history", historyCommand(), tagCommand()),
			group("checking and merging", validateCommand(), syncCommand(), repairCommand(), catchUpCommand(), compareCommand()),
			group("setting up", setupCommand(), doctorCommand(), installCommand(), uninstallCommand(), completionCommand(), versionCommand()),
			[]command{completeCommand(), hookCommand(), mergeDriverCommand()},
		),
	}
}

func group(topic string, commands ...command) []command {
	for i := range commands {
		commands[i].topic = topic
	}
	return commands
}
