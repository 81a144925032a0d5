#include "ranks.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { LINE_ROOM = 1024, PIECE = 1 << 22 };

static int agreed_status = -1;
static char last_error[LINE_ROOM];

int my_rank(void)
{
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

int rank_count(void)
{
    int count = 1;
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    return count;
}

bool ranks_keep_line(const char *line)
{
    if (!strncmp(line, this_program.name, strlen(this_program.name)))
        (void)snprintf(last_error, sizeof last_error, "%s", line);
    return my_rank() > 0;
}

/* The status of the first rank that failed, whose message rank 0 then shows; or 0. */
static int agree_on_status(int status)
{
    int failed_rank = status ? my_rank() : rank_count();
    MPI_Allreduce(MPI_IN_PLACE, &failed_rank, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (failed_rank == rank_count())
        return 0;
    MPI_Bcast(&status, 1, MPI_INT, failed_rank, MPI_COMM_WORLD);
    MPI_Bcast(last_error, LINE_ROOM, MPI_CHAR, failed_rank, MPI_COMM_WORLD);
    if (failed_rank > 0 && my_rank() == 0 && *last_error)
        (void)fprintf(stderr, "%s\n", last_error);
    return agreed_status = status;
}

void ranks_check(void)
{
    if (agree_on_status(0))
        finish(agreed_status);
}

int ranks_settle_status(int status)
{
    status = agreed_status >= 0 ? agreed_status : agree_on_status(status);
    MPI_Finalize();
    return status;
}

int64_t ranks_reduce(int64_t value, MPI_Op operation)
{
    ranks_check();
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, operation, MPI_COMM_WORLD);
    return value;
}

int64_t ranks_before(int64_t value)
{
    int64_t sum = 0;
    ranks_check();
    MPI_Scan(&value, &sum, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    return sum - value;
}

buffer ranks_gather(const void *bytes, int64_t size, bool everywhere)
{
    buffer all = {.size = ranks_reduce(size, MPI_SUM)};
    if (all.size > INT32_MAX)
        die("%" PRId64 " bytes of labels or names are too many to bring together", all.size);
    int *sizes = allocate(rank_count(), sizeof *sizes);
    int *places = allocate(rank_count() + 1, sizeof *places);
    all.size = everywhere || my_rank() == 0 ? all.size : 0;
    all.bytes = allocate(all.size, 1);
    ranks_check();
    MPI_Allgather(&(int){(int)size}, 1, MPI_INT, sizes, 1, MPI_INT, MPI_COMM_WORLD);
    for (int rank = 0; rank < rank_count(); rank++)
        places[rank + 1] = places[rank] + sizes[rank];
    if (everywhere)
        MPI_Allgatherv(bytes, (int)size, MPI_BYTE, all.bytes, sizes, places, MPI_BYTE,
                       MPI_COMM_WORLD);
    else
        MPI_Gatherv(bytes, (int)size, MPI_BYTE, all.bytes, sizes, places, MPI_BYTE, 0,
                    MPI_COMM_WORLD);
    return all;
}

/* In pieces, of which the last is short. */
static void send_text(buffer text)
{
    for (int64_t done = 0; done <= text.size; done += PIECE)
        MPI_Ssend(text.bytes + done, (int)(text.size - done < PIECE ? text.size - done : PIECE),
                  MPI_BYTE, 0, 0, MPI_COMM_WORLD);
}

static void receive_text(int rank, char *piece, FILE *spool)
{
    for (int size = PIECE; size == PIECE;) {
        MPI_Status status;
        MPI_Recv(piece, PIECE, MPI_BYTE, rank, 0, MPI_COMM_WORLD, &status);
        MPI_Get_count(&status, MPI_BYTE, &size);
        (void)fwrite(piece, 1, (size_t)size, spool);
    }
}

/* Rank 0 collects the parts in a temporary file, so that it need not hold them in memory. The
 * output is then written like any other: all at once, after every rank has succeeded. */
void write_shared_table(command *cmd, const char *path, const table *rows)
{
    double start = seconds_now();
    int64_t all_rows = ranks_reduce(rows->rows, MPI_SUM);
    buffer text = format_table(cmd, path, rows, my_rank() == 0 ? all_rows : -1);
    buffer_room(&text, 0);
    if (my_rank() > 0) {
        ranks_check();
        send_text(text);
        return;
    }
    char *piece = allocate(PIECE, 1);
    FILE *spool = tmpfile();
    if (!spool)
        die("cannot make a temporary file: %s", strerror(errno));
    OWN(spool, fclose);
    ranks_check();
    (void)fwrite(text.bytes, 1, (size_t)text.size, spool);
    for (int rank = 1; rank < rank_count(); rank++)
        receive_text(rank, piece, spool);
    int64_t size = fflush(spool) || ferror(spool) ? -1 : ftello(spool);
    void *bytes =
        size < 0 ? MAP_FAILED : mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, fileno(spool), 0);
    if (bytes == MAP_FAILED)
        die("cannot write a temporary file: %s", strerror(errno));
    write_bytes(cmd, path, bytes, size);
    report_seconds(cmd, "write", seconds_now() - start);
}
