/* A vector of doubles from reals of either type. */
INLINE doubles TYPED(load_wide)(const real *from)
{
#ifdef __AVX512F__
    if (sizeof(real) == sizeof(float)) /* GCC 12 converts this in halves */
        return _mm512_cvtps_pd(_mm256_loadu_ps((const float *)from));
#endif
    real __attribute__((vector_size(DOUBLE_LANES * sizeof(real)))) part;
    memcpy(&part, from, sizeof part);
    return __builtin_convertvector(part, doubles);
}
