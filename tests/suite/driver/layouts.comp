#version 450
// Matrices in both orders, padded arrays, and scalars of every width. All floats are small whole numbers.
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_scalar_block_layout : require

struct Joint { mat2x3 basis; float weights[2]; };

layout(binding = 0, std140) uniform Padded { float scale; layout(row_major) Joint joints[2]; mat3 turn; } padded;
layout(binding = 1, std430) buffer Packed {
    layout(row_major) mat3x2 rows[2];
    Joint joint;
    vec3 column;
    float count;
    vec3 rest[];
} packed_;
layout(binding = 2, scalar) buffer Narrow { uint8_t bytes[5]; int16_t shorts[3]; u8vec3 rgb; uint64_t wide; float16_t h; double d; } narrow;

void main() {
    uint i = narrow.bytes[0] % 2u;
    packed_.rows[i] = transpose(padded.joints[1 - i].basis);
    packed_.rows[1 - i][2][i] = padded.joints[i].basis[1][2] * padded.scale;
    packed_.joint = padded.joints[1];
    packed_.column = padded.turn * padded.joints[0].basis[1 - i];
    packed_.count = packed_.rest.length();
    packed_.rest[3].yz = packed_.rows[i][1];

    narrow.bytes[3] = narrow.bytes[4] - uint8_t(200);
    narrow.shorts[1] = -narrow.shorts[i] - int16_t(7);
    narrow.rgb = narrow.rgb.zxy + uint8_t(1);
    narrow.wide = narrow.wide * 0x100000003ul + 1ul;
    narrow.h = float16_t(padded.scale + 0.5);
    narrow.d = double(packed_.count) * 0.125lf;
}
