package main

import "fmt"

func printPeak([]string) { fmt.Println("not measured on Windows") }
