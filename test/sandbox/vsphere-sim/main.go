// Vsphere-sim serves govmomi's simulated vCenter on 127.0.0.1:8989, to admin with the password
// correct-horse. Its machine DC0_H0_VM0 is a template.
package main

import (
	"context"
	"crypto/tls"
	"log"
	"net/url"

	"github.com/vmware/govmomi"
	"github.com/vmware/govmomi/find"
	"github.com/vmware/govmomi/simulator"
)

func main() {
	if err := start(context.Background()); err != nil {
		log.Fatal(err)
	}
	log.Print("ready")
	select {}
}

func start(ctx context.Context) error {
	model := simulator.VPX()
	model.Autostart = false // only a machine that is off can become a template
	if err := model.Create(); err != nil {
		return err
	}
	model.Service.TLS = new(tls.Config)
	model.Service.Listen = &url.URL{Host: "127.0.0.1:8989", User: url.UserPassword("admin", "correct-horse")}
	client, err := govmomi.NewClient(ctx, model.Service.NewServer().URL, true)
	if err != nil {
		return err
	}
	vm, err := find.NewFinder(client.Client).VirtualMachine(ctx, "/DC0/vm/DC0_H0_VM0")
	if err != nil {
		return err
	}
	return vm.MarkAsTemplate(ctx)
}
