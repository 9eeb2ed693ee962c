package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/remotecommand"
	"k8s.io/streaming/pkg/httpstream"
	ctrl "sigs.k8s.io/controller-runtime"
)

// execInPod runs a command in the pod "db" as kubectl would, and says what came of that.
func execInPod(ctx context.Context, command ...string) string {
	config := ctrl.GetConfigOrDie()
	request := kubernetes.NewForConfigOrDie(config).CoreV1().RESTClient().Post().Namespace("default").Resource("pods").Name("db").SubResource("exec").
		Param("stdout", "true").Param("stderr", "true")
	for _, word := range command {
		request.Param("command", word)
	}
	first, _ := remotecommand.NewWebSocketExecutor(config, http.MethodGet, request.URL().String()) // the configuration has been used
	second, _ := remotecommand.NewSPDYExecutor(config, http.MethodPost, request.URL())
	executor, _ := remotecommand.NewFallbackExecutor(first, second, httpstream.IsUpgradeFailure)
	var out, complaints strings.Builder
	err := executor.StreamWithContext(ctx, remotecommand.StreamOptions{Stdout: &out, Stderr: &complaints})
	return fmt.Sprintf("%s|%s|%v", &out, &complaints, err)
}
