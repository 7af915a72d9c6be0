#version 450
// Invocations that work together, in ways whose result no order of execution changes.
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require

layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint subgroup_size, sum, bits; int least; uint words[]; };

shared uint board[32];
uint next;

void put(uint value) { words[next++] = value; }

uint count_here(uint x) {
    if (x > 24) return 0;
    return subgroupAdd(1u);
}

void main() {
    next = gl_GlobalInvocationID.x * 48;
    uint x = words[next], lane = gl_SubgroupInvocationID;
    if (next == 0) subgroup_size = gl_SubgroupSize;

    put(subgroupAdd(x));
    put(subgroupInclusiveMul(x | 1));
    put(subgroupExclusiveMin(x));
    put(subgroupExclusiveMax(int(x) - 9));
    put(floatBitsToUint(subgroupExclusiveAdd(float(x))));
    put(subgroupClusteredXor(uvec2(x, lane), 2).x);
    put(subgroupShuffle(x, x % gl_SubgroupSize));
    put(subgroupShuffleXor(x, 3));
    uint above = subgroupShuffleUp(x, 1), below = subgroupShuffleDown(x, 1);
    put(lane == 0 ? below : above);
    put(subgroupQuadSwapDiagonal(x) + 32 * subgroupQuadBroadcast(x, 1));
    put(gl_SubgroupLtMask.x ^ gl_SubgroupID << 16 ^ gl_NumSubgroups << 24);

    uvec4 ballot = subgroupBallot(x > 9 || lane == 1);
    put(ballot.x);
    put(subgroupBallotExclusiveBitCount(ballot) + 32 * subgroupBallotFindMSB(ballot) + 1024 * subgroupBallotFindLSB(ballot));
    put(uint(subgroupInverseBallot(ballot)) + 2 * uint(subgroupBallotBitExtract(ballot, 2)));

    if (x % 3 == 0) {
        put(subgroupBroadcastFirst(x) + 32 * uint(subgroupElect()));
    } else {
        put(uint(subgroupAll(x > 3)) + 2 * uint(subgroupAny(x > 29)) + 4 * uint(subgroupAllEqual(x / 16)));
    }
    for (uint trip = 0; trip < x % 5; trip++) {
        if ((x + trip) % 4 == 0) continue;
        put(count_here(x + trip));
        put(subgroupOr(1u << lane));
    }
    put(subgroupAdd(1u));

    board[gl_LocalInvocationIndex] = x;
    barrier();
    put(board[31 - gl_LocalInvocationIndex]);
    atomicAdd(sum, x);
    atomicXor(bits, x << lane);
    atomicMin(least, 3 - int(x));
    put(atomicCompSwap(words[next + 1], words[next + 1] & ~1u, 77));
}
