# RPM distributions do not package collectd's plugin headers. To get the plugin
# and its SELinux module, name a configured source tree of collectd:
#   rpmbuild -tb --define 'collectd_headers DIR' ibsweep-VERSION.tar.gz
# Add --without selinux to leave the module out.
%if %{defined collectd_headers}
%bcond_without selinux
%endif
%{!?selinux_make:%global selinux_make make -f %{_datadir}/selinux/devel/Makefile}
%global selinux_module %{_datadir}/selinux/packages/targeted/ibsweep.pp

Name:           ibsweep
Version:        0.2.0
Release:        1%{?dist}
Summary:        InfiniBand fabric monitor
License:        MIT
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc
BuildRequires:  make
BuildRequires:  rdma-core-devel
%if %{with selinux}
BuildRequires:  selinux-policy-devel
%endif

%description
ibsweep reads the counters and link state of every port in an InfiniBand
subnet from one host, and names the cable, host or switch that is at fault.
It also reports a machine's own RDMA ports, with no privileges.

This package has the ibsweep command, the program for Telegraf's execd
input and the latency probe. It starts no service and changes no permission.

%if %{defined collectd_headers}
%package collectd
Summary:        InfiniBand fabric monitor - collectd plugin
Requires:       %{name}%{?_isa} = %{version}-%{release}
Requires:       collectd >= 5.9
Conflicts:      collectd >= 6

%description collectd
The ibsweep plugin for collectd, which does nothing until it is loaded in
/etc/collectd.d/ibsweep.conf.
%endif

%if %{with selinux}
%package selinux
Summary:        InfiniBand fabric monitor - SELinux module for collectd
BuildArch:      noarch
Requires:       %{name}-collectd = %{version}-%{release}
# A module may use permissions that a policy older than its headers lacks.
Requires:       selinux-policy-targeted %{?_selinux_policy_version:>= %{_selinux_policy_version}}
Requires(post): selinux-policy-targeted, policycoreutils, libselinux-utils
Requires(postun): policycoreutils, libselinux-utils

%description selinux
Lets a confined collectd open the umad and verbs devices, and run ibsweep's
helpers. Whoever can open umad can also reconfigure the fabric.
%endif

%prep
%setup -q

%build
%configure --with-probe --with-collectd=%{?collectd_headers}%{!?collectd_headers:no}
%make_build
%if %{with selinux}
cp -R contrib/selinux selinux-build
(cd selinux-build && %{selinux_make} ibsweep.pp)
%endif

%install
%make_install
rm -f %{buildroot}%{_libdir}/collectd/ibsweep.la
mkdir -p %{buildroot}%{_datadir}
cp -R contrib %{buildroot}%{_datadir}/%{name}
%if %{defined collectd_headers}
mkdir -p %{buildroot}/var/lib/collectd/%{name}
install -D -m 644 contrib/collectd/choose.conf \
	%{buildroot}%{_sysconfdir}/collectd.d/ibsweep.conf
%endif
%if %{with selinux}
install -D -m 644 selinux-build/ibsweep.pp %{buildroot}%{selinux_module}
%endif

# This runs after whichever of the two is installed last.
%triggerin -- telegraf
%{_datadir}/%{name}/telegraf/make-state-folder || :

%if %{with selinux}
%post selinux
semodule -n -s targeted -X 200 -i %{selinux_module} || exit
if selinuxenabled; then
	load_policy && restorecon -R -i /var/lib/collectd/%{name}
fi

%postun selinux
[ "$1" -eq 0 ] || exit 0
semodule -n -s targeted -X 200 -r ibsweep || :
if selinuxenabled; then
	load_policy && restorecon -R -i /var/lib/collectd/%{name} || :
fi
%endif

%files
%license LICENSE
%doc README.md docs
%{_bindir}/ibsweep
%{_bindir}/ibsweep-execd
%{_bindir}/ibsweep-probe
%{_libexecdir}/%{name}
%{_mandir}/man1/*
%{_datadir}/bash-completion/completions/ibsweep
%{_datadir}/%{name}

%if %{defined collectd_headers}
%files collectd
%{_libdir}/collectd/ibsweep.so
%{_mandir}/man5/*
%config(noreplace) %{_sysconfdir}/collectd.d/ibsweep.conf
%dir /var/lib/collectd/%{name}
%endif

%if %{with selinux}
%files selinux
%{selinux_module}
%endif
