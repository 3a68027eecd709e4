/* Stands in for the driver's management library, which recent TensorFlow starts along with CUDA. */
int nvmlInit_v2(void)
{
    return 0;
}
