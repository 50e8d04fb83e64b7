/*
 * The source of sub_groups.bin, a version 1 binary whose stored description wrongly says that the kernel
 * cannot see its work-group. Never rebuild that.
 */
kernel void k(global int *out)
{
	out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = get_num_sub_groups();
}
