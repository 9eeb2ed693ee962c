package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	allPods = "10.244.0.0/16"

	networkConfig = `{
  "cniVersion": "0.3.1",
  "name": "righting",
  "plugins": [
    {"type": "ptp", "ipam": {"type": "host-local", "dataDir": "/run/cni", "subnet": %q, "routes": [{"dst": "0.0.0.0/0"}]}},
    {"type": "portmap", "capabilities": {"portMappings": true}}
  ]
}
`
)

// podsOf derives a node's pod range from the last byte of its address, so that routes to other nodes need no daemon.
func podsOf(node net.IP) string { return fmt.Sprintf("10.244.%d.0/24", node[3]) }

func prepareNetwork() error {
	own, err := ownAddress()
	if err != nil {
		return err
	}
	routes := "route add unreachable " + allPods + "\n"
	for last := 2; last < 255; last++ {
		if other := (net.IP{own[0], own[1], own[2], byte(last)}); !other.Equal(own) {
			routes += fmt.Sprintf("route add %s via %s\n", podsOf(other), other)
		}
	}
	_, routeErr := run(routes, "ip", "-batch", "-")
	_, natErr := run("", "iptables", "--table=nat", "--append=POSTROUTING", "--source="+podsOf(own), "!", "--destination="+allPods, "--jump=MASQUERADE")
	return errors.Join(routeErr, natErr,
		write("/proc/sys/net/ipv4/ip_forward", "1"),
		write("/etc/cni/net.d/10-righting.conflist", fmt.Sprintf(networkConfig, podsOf(own))),
		followAddress(own.String()))
}

func ownAddress() (net.IP, error) {
	link, err := net.InterfaceByName("eth0")
	if err != nil {
		return nil, err
	}
	addresses, err := link.Addrs()
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok && network.IP.To4() != nil {
			return network.IP.To4(), nil
		}
	}
	return nil, errors.Join(errors.New("eth0 has no IPv4 address"), err)
}

// followAddress mends what kubeadm wrote, if Docker has given the node another address since it last ran.
func followAddress(now string) error {
	const record, certificate = "/kind/address", "/etc/kubernetes/pki/apiserver"
	before, err := os.ReadFile(record)
	if err != nil || string(before) == now {
		return write(record, now)
	}
	stale := regexp.MustCompile(`\b` + regexp.QuoteMeta(strings.TrimSpace(string(before))) + `\b`)
	for _, pattern := range []string{"/etc/kubernetes/manifests/*.yaml", "/etc/kubernetes/*.conf", "/kind/kubeadm.conf", kubeletFlags} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			if err := write(path, stale.ReplaceAllString(string(text), now)); err != nil {
				return err
			}
		}
	}
	if exists(certificate + ".crt") {
		if err := errors.Join(os.Remove(certificate+".crt"), os.Remove(certificate+".key")); err != nil {
			return err
		}
		if _, err := run("", "kubeadm", "init", "phase", "certs", "apiserver", "--config=/kind/kubeadm.conf"); err != nil {
			return err
		}
	}
	return write(record, now)
}
