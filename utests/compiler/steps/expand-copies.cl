struct words { int word[3]; };
struct bytes { char byte[3]; };
struct large { int word[100]; };

// CASE: forced_width=8
// BEFORE: call void @llvm.memcpy
// AFTER-NOT: call void @llvm.memcpy
// AFTER-COUNT-3: store i32
// AFTER-NOT: call void @llvm.memcpy
kernel void in_words(global struct words *to, global struct words *from) { to[get_global_id(0)] = from[get_global_id(0)]; }

// No piece is wider than the alignment.
// CASE: forced_width=8
// BEFORE: call void @llvm.memcpy
// AFTER-COUNT-3: store i8
kernel void in_bytes(global struct bytes *to, global struct bytes *from) { to[get_global_id(0)] = from[get_global_id(0)]; }

// CASE: forced_width=8
// BEFORE: call void @llvm.memset
// AFTER-COUNT-3: store i32 117901063
kernel void fills(global struct words *to) { __builtin_memset(to[get_global_id(0)].word, 7, 12); }

// CASE: forced_width=8
// BEFORE: call void @llvm.memset
// AFTER-NOT: call void @llvm.memset
// AFTER: phi
// AFTER: store i32 0, ptr %
kernel void large_private(global int *p)
{
	int counts[100] = { 0 };
	counts[p[0]] = 1;
	p[get_global_id(0)] = counts[p[get_global_id(0)]];
}

// CASE: forced_width=8
// BEFORE: call void @llvm.memcpy{{.*}} 400, i1 false
// UNCHANGED
kernel void large_global(global struct large *to, global struct large *from) { to[get_global_id(0)] = from[get_global_id(0)]; }

// CASE: forced_width=8
// BEFORE: call void @llvm.memcpy{{.*}} 12, i1 true
// UNCHANGED
kernel void is_volatile(volatile global struct words *to, global struct words *from) { to[get_global_id(0)] = from[get_global_id(0)]; }

// CASE: forced_width=8
// BEFORE: call void @llvm.memmove
// UNCHANGED
kernel void overlaps(global int *p) { __builtin_memmove(p + 4 * get_global_id(0) + 1, p + 4 * get_global_id(0), 12); }

// CASE: forced_width=8
// BEFORE: call void @llvm.memcpy{{.*}}, i64 %_, i1 false
// UNCHANGED
kernel void unknown_size(global int *to, global int *from, ulong n) { __builtin_memcpy(to + n * get_global_id(0), from, n); }
