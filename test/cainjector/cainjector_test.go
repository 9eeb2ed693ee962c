package main

import "testing"

func TestRecovery(t *testing.T) { suite().Test(t, "features") }
