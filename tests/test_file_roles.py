"""What a path says about its file."""

import pytest

from fff_tui.match.file_roles import Role, role_of

EXAMPLES = {
    Role.SOURCE: """
        main.c Makefile .gitignore CMakeLists.txt requirements.txt package.json latest.py contest/a.py attest.go
        django/test/client.py django/core/management/commands/test.py django/conf/locale/de/formats.py
        drivers/net/a.c arch/x86/lib/memcpy.S scripts/checkpatch.pl tools/build/Makefile kernel/locking/lock.c
        drivers/tty/vt/defkeymap.map src/cmd/dist/build.go src/go/doc/reader.go src/testing/testing.go
        src/main/java/com/example/docs/Contest.java app/Vendor/Model.php pkg/pods/list.go pkg/spec/a.go api/pod_spec.go
        src/license.py app/external/api.py app/migrations/0001_initial.py src/admin.js
    """,
    Role.TEST: """
        tests/a.py test/a.js app/tests.py app/test_a.py conftest.py cmd/a_test.go src/a.test.tsx src/a.spec.ts
        src/__tests__/a.js spec/a.rb lib/a_spec.rb core/src/test/java/A.java app/src/androidTest/A.kt src/ATest.php
        Shop.Tests/A.cs ShopUITests/A.swift packages/ui/test/a.js tools/testing/selftests/a.c t/t0001.sh
    """,
    Role.DOCS: """
        README.md LICENSE docs/conf.py doc/a.html Documentation/a.yaml app/locale/de/LC_MESSAGES/django.po
        web/locales/de.json tests/fixtures/a.json pkg/testdata/a.go data/a.csv examples/a.rs
    """,
    Role.VENDORED: """
        vendor/a/a.go vendor/a/a_test.go vendor/a/README.md admin/static/js/vendor/a.js node_modules/a/index.js
        pip/_vendor/six.py third_party/a.cc ios/Pods/A/a.m deps/lua/a.c gradlew
    """,
    Role.GENERATED: """
        static/a.min.js vendor/a.min.css a.js.map package-lock.json Cargo.lock web/yarn.lock go.sum api/a.pb.go
        a_pb2.py lib/a.g.dart Form.Designer.cs src/__snapshots__/a.test.js.snap dist/a.js packages/ui/dist/a.js
        include/generated/a.h api/zz_generated.deepcopy.go
    """,
}


@pytest.mark.parametrize("role", Role)
def test_roles_follow_the_conventions_and_not_their_false_friends(role):
    assert {path: role_of(path) for path in EXAMPLES[role].split() if role_of(path) is not role} == {}
