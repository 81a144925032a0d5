/* The extension lives on its host's allocator and interrupt, and reports errors as SQL does. */
#include "support/support.h"

#include <sqlite3.h>

static sqlite3 *db;

static int run(const char *sql)
{
    return sqlite3_exec(db, sql, NULL, NULL, NULL);
}

static void open_database(void)
{
    assert_int_equal(sqlite3_open(":memory:", &db), SQLITE_OK);
    assert_int_equal(sqlite3_enable_load_extension(db, 1), SQLITE_OK);
    assert_int_equal(sqlite3_load_extension(db, EXTENSION, NULL, NULL), SQLITE_OK);
    assert_int_equal(run("CREATE TABLE t AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + "
                         "1 FROM n WHERE i < 3000)"
                         "SELECT i % 2 AS side, i * i % 1009 / 1009.0 + i % 2 * 3 AS x, i * 37 % "
                         "997 / 997.0 AS y FROM n"),
                     SQLITE_OK);
}

static void close_database(void)
{
    assert_int_equal(sqlite3_close(db), SQLITE_OK);
    assert_int_equal(sqlite3_memory_used(), 0);
}

static void assert_refused(const char *sql, const char *words)
{
    assert_int_not_equal(run(sql), SQLITE_OK);
    if (!strstr(sqlite3_errmsg(db), words))
        fail_msg("%s: %s", sql, sqlite3_errmsg(db));
}

#define FIT "spectral_fit('SELECT x, y FROM t', 2)"

TEST(errors_name_their_cause)
{
    open_database();
    assert_refused("SELECT spectral_cluster('SELECT z FROM t')", "no such column: z");
    assert_refused("SELECT spectral_cluster('SELECT x FROM t WHERE 0')", "no ");
    assert_refused("SELECT spectral_cluster(NULL)", "no ");
    assert_refused("SELECT spectral_train('SELECT NULL, x FROM t')", "names no class");
    assert_refused("SELECT spectral_label('SELECT x FROM t', " FIT ")", "\"y\"");
    assert_refused("SELECT spectral_label('SELECT x, y FROM t', NULL)", "model");
    assert_refused("SELECT spectral_classify('SELECT x, y FROM t', " FIT ")", "classifier");
    assert_refused("CREATE VIEW v AS SELECT " FIT "; SELECT * FROM v", "unsafe use");
    close_database();
}

TEST(the_hosts_heap_limit_holds)
{
    static const char *const calls[] = {"SELECT spectral_label('SELECT x, y FROM t', " FIT ")",
                                        "SELECT spectral_classify('SELECT x FROM t LIMIT 50', "
                                        "spectral_train('SELECT side, x FROM t LIMIT 200'))"};
    open_database();
    for (int c = 0; c < 2; c++) {
        int refused_by_library = 0;
        for (int64_t room = 1000;; room += room / 4) {
            sqlite3_hard_heap_limit64(sqlite3_memory_used() + room);
            int code = run(calls[c]);
            sqlite3_hard_heap_limit64(0);
            if (code == SQLITE_OK)
                break;
            assert_true(strstr(sqlite3_errmsg(db), "memory") ||
                        strstr(sqlite3_errmsg(db), "bytes"));
            refused_by_library += strstr(sqlite3_errmsg(db), "bytes") != NULL;
        }
        assert_at_least(refused_by_library, 1);
    }
    close_database();
}

/* The extension polls with a statement, so this interrupts once the library is at work. */
static int interrupt_at_poll(unsigned event, void *polls, void *statement, void *text)
{
    (void)event;
    (void)text;
    if (!strcmp(sqlite3_sql(statement), "SELECT 1") && ++*(int *)polls == 1)
        sqlite3_interrupt(db);
    return 0;
}

TEST(an_interrupt_stops_the_library)
{
    int polls = 0;
    open_database();
    sqlite3_trace_v2(db, SQLITE_TRACE_STMT, interrupt_at_poll, &polls);
    assert_int_equal(run("SELECT " FIT), SQLITE_INTERRUPT);
    assert_non_null(strstr(sqlite3_errmsg(db), "cancelled"));
    assert_int_equal(run("SELECT " FIT), SQLITE_OK);
    close_database();
}

SUITE(CASE(errors_name_their_cause), CASE(the_hosts_heap_limit_holds),
      CASE(an_interrupt_stops_the_library))
