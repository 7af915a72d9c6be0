//! What each execution mode asks of the code of its entry point. No recipe removes or changes a mode.

use super::table::rows;
use crate::spec::ExecutionMode;

/// What a mode says of floating-point arithmetic. The first operand of those from `PreservesDenormals` to
/// `PreservesSpecialValues` is the width that they apply to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatControl {
    PreservesDenormals,
    FlushesDenormals,
    RoundsToNearestEven,
    RoundsToZero,
    /// Towards one of the infinities.
    RoundsOneWay,
    PreservesSpecialValues,
    /// It lists the liberties that may be taken, at any width.
    ListsLiberties,
    Opaque,
}

impl ExecutionMode {
    pub(crate) fn float_control(self) -> Option<FloatControl> {
        rows! { self, ExecutionMode;
            Some(FloatControl::PreservesDenormals) => { DenormPreserve }
            Some(FloatControl::FlushesDenormals) => { DenormFlushToZero }
            Some(FloatControl::RoundsToNearestEven) => { RoundingModeRTE }
            Some(FloatControl::RoundsToZero) => { RoundingModeRTZ }
            Some(FloatControl::RoundsOneWay) => { RoundingModeRTPINTEL RoundingModeRTNINTEL }
            Some(FloatControl::PreservesSpecialValues) => { SignedZeroInfNanPreserve FloatingPointModeIEEEINTEL }
            Some(FloatControl::ListsLiberties) => { FPFastMathDefault ContractionOff }
            Some(FloatControl::Opaque) => { FloatingPointModeALTINTEL }

            // These bind the implementation to what every pass keeps anyway: which invocations run together, in which
            // order, and what is undefined.
            None => {
                SubgroupUniformControlFlowKHR MaximallyReconvergesKHR QuadDerivativesKHR RequireFullQuadsKHR
                DerivativeGroupQuadsKHR DerivativeGroupLinearKHR PixelInterlockOrderedEXT PixelInterlockUnorderedEXT
                SampleInterlockOrderedEXT SampleInterlockUnorderedEXT ShadingRateInterlockOrderedEXT
                ShadingRateInterlockUnorderedEXT NonCoherentColorAttachmentReadEXT NonCoherentDepthAttachmentReadEXT
                NonCoherentStencilAttachmentReadEXT NonCoherentTileAttachmentReadQCOM ArithmeticPoisonKHR
                Shader64BitIndexingEXT
            }
            // These describe the stage around the code.
            None => {
                Invocations SpacingEqual SpacingFractionalEven SpacingFractionalOdd VertexOrderCw VertexOrderCcw
                PixelCenterInteger OriginUpperLeft OriginLowerLeft EarlyFragmentTests PointMode Xfb DepthReplacing
                DepthGreater DepthLess DepthUnchanged LocalSize LocalSizeHint InputPoints InputLines InputLinesAdjacency
                Triangles InputTrianglesAdjacency Quads Isolines OutputVertices OutputPoints OutputLineStrip
                OutputTriangleStrip VecTypeHint Initializer Finalizer SubgroupSize SubgroupsPerWorkgroup
                SubgroupsPerWorkgroupId LocalSizeId LocalSizeHintId PostDepthCoverage TileShadingRateQCOM
                EarlyAndLateFragmentTestsAMD StencilRefReplacingEXT CoalescingAMDX IsApiEntryAMDX MaxNodeRecursionAMDX
                StaticNumWorkgroupsAMDX ShaderIndexAMDX MaxNumWorkgroupsAMDX StencilRefUnchangedFrontAMD
                StencilRefGreaterFrontAMD StencilRefLessFrontAMD StencilRefUnchangedBackAMD StencilRefGreaterBackAMD
                StencilRefLessBackAMD SharesInputWithAMDX OutputLinesEXT OutputPrimitivesEXT OutputTrianglesEXT
                SharedLocalMemorySizeINTEL MaxWorkgroupSizeINTEL MaxWorkDimINTEL NoGlobalOffsetINTEL
                NumSIMDWorkitemsINTEL SchedulerTargetFmaxMhzINTEL StreamingInterfaceINTEL RegisterMapInterfaceINTEL
                NamedBarrierCountINTEL MaximumRegistersINTEL MaximumRegistersIdINTEL NamedMaximumRegistersINTEL
                SubgroupSizeHalfQCOM SubgroupSizeFullQCOM OpacityMicromapIdKHR
            }
        }
    }
}
