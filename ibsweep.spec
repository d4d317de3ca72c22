# RPM distributions do not package collectd's plugin headers. To get the plugin:
#   rpmbuild -tb --define 'collectd_headers DIR' ibsweep-VERSION.tar.gz

Name:           ibsweep
Version:        0.2.0
Release:        1%{?dist}
Summary:        InfiniBand fabric monitor
License:        MIT
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc
BuildRequires:  make
BuildRequires:  rdma-core-devel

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
Requires:       collectd >= 5.12
Conflicts:      collectd >= 6

%description collectd
The ibsweep plugin for collectd, which does nothing until it is loaded in
collectd.conf.
%endif

%prep
%setup -q

%build
%configure --with-probe --with-collectd=%{?collectd_headers}%{!?collectd_headers:no}
%make_build

%install
%make_install
rm -f %{buildroot}%{_libdir}/collectd/ibsweep.la
mkdir -p %{buildroot}%{_datadir}
cp -R contrib %{buildroot}%{_datadir}/%{name}
%if %{defined collectd_headers}
mkdir -p %{buildroot}/var/lib/collectd/%{name}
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
%dir /var/lib/collectd/%{name}
%endif
