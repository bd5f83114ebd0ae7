package main

// rootCommand lists the commands in the order of the help.
func rootCommand() command {
	return command{
		name:    programName,
		args:    "[-C DIR] COMMAND [ARGUMENTS]",
		summary: "Keep .planning/STATE.md true to git",
		details: "Exit status: 0 done, 1 refused or a check failed, 2 wrong usage, 3 timed out on the lock.",
		example: "gsd-state init\ngsd-state status\ngsd-state commit --help",
		sub: []command{
			// Setting up.
			initCommand(),
			installCommand(),
			uninstallCommand(),
			doctorCommand(),
			setupCommand(),

			// Progress and history.
			statusCommand(),
			resumeCommand(),
			runCommand(),
			historyCommand(),
			reportCommand(),
			commitCommand(),
			recordCommand(),
			tagCommand(),
			syncCommand(),

			// Checking.
			validateCommand(),
			repairCommand(),

			// Parallel agents.
			workCommand(),
			memoryCommand(),

			// Waves and large files.
			waveCommand(),
			sectionCommand(),

			// The program itself.
			completionCommand(),
			completeCommand(),
			versionCommand(),

			// Called by git.
			hookCommand(),
			mergeDriverCommand(),
		},
	}
}
